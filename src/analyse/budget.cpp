#include "analyse/budget.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kassay {

void hold_to_budget(const Evidence& evidence, CandidateResult& candidate) {
  const TaskEvidence& task = evidence.task.value();
  const double budget = evidence.settings.max_worse;
  const Accuracy found = accuracy_of(task.metric, task.scores.at(candidate.cases.at(0).baselines.at(0).arm),
                                     task.scores.at(candidate.arm));
  candidate.accuracy = found;
  candidate.is_within_budget = found.worse_high <= budget;
  if (candidate.is_within_budget) return;

  const std::string observed =
      fmt::format("its {} is {:.2f}% to {:.2f}% worse, and the budget is {:g}%", name(task.metric),
                  100 * found.worse_low, 100 * found.worse_high, 100 * budget);
  candidate.decision.clear();
  if (found.worse_low <= budget) {
    // The interval narrows with the square root of the examples, and the estimate itself may still move.
    const double needed = std::pow((found.worse_high - found.worse_low) / std::abs(budget - found.worse), 2) *
                          static_cast<double>(task.examples);
    candidate.verdict = Verdict::inconclusive;
    candidate.findings.push_back({"task.undecided", Severity::warning, observed,
                                  needed < 1e5 ? fmt::format("about {:.0f} examples would decide it", needed)
                                               : "it lies too near the budget to be decided"});
    return;
  }
  candidate = {.arm = candidate.arm,
               .findings = {{"task.over_budget", Severity::error, observed,
                             "approximate more closely or in fewer layers, or raise --max-worse"}},
               .accuracy = found};
}

}  // namespace kassay
