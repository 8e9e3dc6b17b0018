// One run speaks for one set of processes, and the best of many candidates was also lucky. A confirmation
// takes one median from each of several fresh sets, and then varies one condition at a time.
#pragma once

#include <span>

#include "analyse/result.hpp"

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

struct CaseConfirmation {
  std::string name;
  Speedup speedup;
  Verdict verdict = Verdict::inconclusive;
  bool is_slower_per_call = false;
  /// One run's verdict under each other condition.
  std::vector<std::pair<std::string, Verdict>> elsewhere;
};

struct Confirmation {
  std::string name;
  Verdict verdict = Verdict::rejected;
  std::optional<Speedup> speedup;
  std::vector<CaseConfirmation> cases;
  std::string decision;
  std::vector<Finding> findings;
};

/// [d(k), d(n+1−k)] over the runs' speedups, whose number must be one of the looks.
[[nodiscard]] Speedup across_runs(std::vector<double> speedups);

/// One for each candidate. The repeats come first.
[[nodiscard]] std::vector<Confirmation> confirm_runs(std::span<const AnalysedRun> runs);

}  // namespace kassay
