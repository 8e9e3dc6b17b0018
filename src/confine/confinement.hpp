// What a candidate's compiler and worker may touch. docs/threats.md has the reasons.
//
// Landlock guards files and other processes' memory, a seccomp filter the rest, and the keeper, which stays
// outside, decides the calls that a filter cannot. None of it needs a privilege.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "base/files.hpp"
#include "confine/caps.hpp"
#include "confine/mechanisms.hpp"

namespace kassay {

/// All paths are canonical.
struct Confinement {
  Mechanisms mechanisms;
  Caps caps;
  /// The two writable folders: one for temporary files, and one that the arm finds again in its next run.
  fs::path scratch;
  fs::path cache;
  /// Unreadable, whether or not they exist yet. All else can be read: a kernel may include or import
  /// anything.
  std::vector<fs::path> hidden;
  /// Folders near which records are looked for, to be hidden too.
  std::vector<fs::path> record_places;
  bool gpu = false;
};

/// For a compiler or another tool that reads a candidate's files: no GPU, and writes to `folder` alone.
[[nodiscard]] Confinement for_a_tool_in(const fs::path& folder, Confinement plan);

[[nodiscard]] std::string encode(const Confinement& confinement);
[[nodiscard]] Confinement decode_confinement(std::string_view bytes);

/// Binds the calling thread and all that it starts, for good, so there must be no other thread yet. Returns
/// the descriptor for `answer_call`, if there is supervision; the confined process must not keep it.
[[nodiscard]] Fd enter(const Confinement& confinement);

/// Whether `path` is `folder` or lies in it, by name alone.
[[nodiscard]] bool is_within(const fs::path& path, const fs::path& folder);

}  // namespace kassay
