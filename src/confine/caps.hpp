// The caps that resource limits cannot give. RLIMIT_AS counts the address space that CUDA reserves,
// RLIMIT_NPROC counts all of a user's processes and none of root's, and a cgroup needs delegation.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace kassay {

/// Memory, processes and threads are summed over the process group.
struct Caps {
  std::size_t memory_bytes = 0;
  std::size_t processes = 0;
  std::size_t threads = 0;
  std::size_t file_bytes = 0;
};

enum class Excess { memory, processes, threads };

/// Meant to keep the machine usable, and far above what a kernel, a build or a pool on every core needs.
[[nodiscard]] Caps caps_for_this_machine();

[[nodiscard]] std::optional<Excess> find_excess(const Caps& caps, int group);

/// Such as "ran more than 272 processes".
[[nodiscard]] std::string describe(Excess excess, const Caps& caps);

}  // namespace kassay
