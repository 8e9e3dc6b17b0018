#include "analyse/gate.hpp"

#include <algorithm>

namespace kassay {

GateOutcome gate_outcome(const Evidence& evidence, const CandidateResult& head) {
  const auto is_slower = [](const CaseResult& result) { return result.verdict == Verdict::slower; };
  if (head.verdict == Verdict::rejected || std::ranges::any_of(head.cases, is_slower))
    return GateOutcome::failed;
  const double least = 1 / (1 + evidence.settings.margin);
  // The totals show rare slow calls, which the median does not.
  const auto holds = [&](const CaseResult& result) {
    return result.comparison.speedup.low >= least && result.comparison.totals.high >= least;
  };
  const bool passed = evidence.unfinished_cases.empty() && std::ranges::all_of(head.cases, holds);
  return passed ? GateOutcome::passed : GateOutcome::undecided;
}

}  // namespace kassay
