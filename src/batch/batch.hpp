// Many jobs, each to one line of results.jsonl.
#pragma once

#include "batch/lines.hpp"
#include "judge/contest.hpp"

namespace kassay {

struct BatchOptions {
  static constexpr std::size_t max_group = 16;

  fs::path jobs;
  /// A cluster's address, or "local".
  std::optional<std::string> ray;
  std::size_t group = 8;
  /// For each device. By default the cores that the judges and their arms leave.
  std::optional<std::size_t> compilers;
  /// For each problem.
  std::size_t winners = 3;
  double threshold = 1;
  bool retry_errors = false;
  bool stream = false;
};

/// `model` has the device and the settings, and its `record` is the batch's folder. `show` gets each job's
/// line, one at a time, also if an earlier batch wrote it. Throws if no device is left.
[[nodiscard]] BatchSummary run_batch(const BatchOptions& options, const Job& model, const Progress& progress,
                                     const std::function<void(const std::string&)>& show);

}  // namespace kassay
