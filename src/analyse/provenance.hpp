// What a run was made from, and the code that came of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"

namespace kassay {

/// One file.
struct Exhibit {
  /// `generated` is source text that a compiler such as Inductor wrote.
  enum class Kind { source, generated, disassembly, ptx, cubin, sass };

  Kind kind = Kind::source;
  /// A source's path. For all else, the source of the arm that it belongs to.
  std::string origin;
  /// Within the record; absent if it is too large to be kept.
  std::optional<std::string> stored_as;
  std::string sha256;
  /// Empty in evidence that was read back.
  std::string bytes;
};

constexpr auto names_of(Exhibit::Kind /*tag*/) {
  return names("source", "generated", "disassembly", "ptx", "cubin", "sass");
}

/// What the compiler gave a GPU kernel.
struct KernelUsage {
  /// Mangled, as a profiler's trace has it.
  std::string name;
  std::size_t registers = 0;
  /// For a block, without what a launch adds.
  std::size_t shared_bytes = 0;
  /// For a thread: spilled registers, and arrays that are not in registers.
  std::size_t local_bytes = 0;

  bool operator==(const KernelUsage&) const = default;
};

struct Provenance {
  std::vector<std::string> command;
  std::string directory;
  std::vector<Exhibit> exhibits;
  /// What a complete record would hold besides.
  std::vector<std::string> lacks;

  // Both do nothing if it is there already.
  void add(Exhibit exhibit);
  void note_lack(const std::string& lack);
};

}  // namespace kassay
