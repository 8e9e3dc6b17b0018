// One run speaks for one set of processes, and the best of many candidates was also lucky. A confirmation
// takes one median from each of several fresh sets, and then varies one condition at a time.
#pragma once

#include <span>

#include "analyse/leaderboard.hpp"

namespace kassay {

/// The numbers of runs at which the interval is looked at. Its three ranks miss in under 5% together.
constexpr std::array<std::size_t, 3> confirmation_looks = {8, 16, 32};

struct AnalysedRun {
  Evidence evidence;
  /// In the same order in every run.
  std::vector<CandidateResult> candidates;
  /// How it differs from the record's conditions, such as "with a hot cache"; empty for a repeat.
  std::string condition;
};

/// One run of one candidate on another device.
struct Visit {
  std::size_t candidate = 0;
  std::string device;
  std::string device_name;
  /// Absent if kassay failed there.
  std::optional<CandidateResult> result;
  std::string failure;
};

struct CaseConfirmation {
  std::string name;
  Speedup speedup;
  Verdict verdict = Verdict::inconclusive;
  bool is_slower_per_call = false;
  /// One run's verdict under each other condition, and on each other device.
  std::vector<std::pair<std::string, Verdict>> elsewhere;
};

struct Confirmation {
  std::string name;
  Verdict verdict = Verdict::rejected;
  std::optional<Speedup> speedup;
  std::vector<CaseConfirmation> cases;
  std::string decision;
  std::vector<Finding> findings;
  /// The record's device first, and then each other one on which it was timed.
  std::vector<JobScore> devices;
};

/// [d(k), d(n+1−k)] over the runs' speedups, whose number must be one of the looks.
[[nodiscard]] Speedup across_runs(std::vector<double> speedups);

/// One for each candidate. The repeats come first.
[[nodiscard]] std::vector<Confirmation> confirm_runs(std::span<const AnalysedRun> runs,
                                                     std::span<const Visit> visits = {});

/// Where two devices rank the candidates differently.
[[nodiscard]] std::vector<Reversal> reversals_of(std::span<const Confirmation> candidates);

}  // namespace kassay
