// A problem as a TOML file states it. docs/problems.md is the format's reference.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "device/device_id.hpp"
#include "problem/semantics.hpp"

namespace kassay {

struct BuildOptions {
  std::vector<std::string> flags;
  std::vector<fs::path> includes;
  std::vector<std::string> libraries;

  void append(const BuildOptions& more);
  bool operator==(const BuildOptions&) const = default;
};

enum class SourceKind { cuda, cpp, library };

/// By the file's ending, in any letter case; absent for a file that is no native arm.
[[nodiscard]] std::optional<SourceKind> source_kind(const fs::path& path);

/// A `.cu` file suits a GPU, a `.cpp` file the CPU, and a built library either.
[[nodiscard]] bool suits(const fs::path& source, DeviceKind device);

struct NativeProblem {
  std::string name;
  fs::path path;
  std::vector<fs::path> oracles;
  std::vector<fs::path> baselines;
  /// The problem's own code that judges results, and that blanks the parts of them that do not count.
  std::vector<fs::path> checks;
  std::vector<fs::path> masks;
  std::vector<Case> cases;
  /// A listed case with some of its axes changed. Throws a UsageError.
  std::function<Case(std::size_t listed, const std::vector<Axis>& axes)> resized;
  Semantics semantics;
  BuildOptions build;
  /// By file name, so that a candidate matches wherever it is kept.
  std::map<std::string, BuildOptions> arms;

  /// What the problem declares for every arm, and then for this one.
  [[nodiscard]] BuildOptions options_for(const fs::path& source) const;
};

/// Throws a UsageError that names the file, the line and the cause.
[[nodiscard]] NativeProblem load_native_problem(const fs::path& path);

}  // namespace kassay
