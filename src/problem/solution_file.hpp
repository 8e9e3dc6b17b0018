// What a record needs of a FlashInfer-Bench or SOL-ExecBench solution. Its own worker reads the rest.
#pragma once

#include <vector>

#include "base/files.hpp"

namespace kassay {

struct SolutionOutline {
  std::optional<std::string> name;
  /// The files beside it that it names without giving their content.
  std::vector<fs::path> loose_sources;
};

/// A file that is no solution has neither.
[[nodiscard]] SolutionOutline outline_of_solution(const fs::path& file);

}  // namespace kassay
