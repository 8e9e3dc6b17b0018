#include "qualify/soundness.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"

namespace kassay {
namespace {

void check_signal(Contest& contest, CaseEvidence& facts, const Tolerance& tolerance) {
  const Case& sizes = facts.sizes;
  std::size_t blind = 0;
  const std::vector<Tensor> outputs = sizes.results();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!is_floating(outputs[i].dtype) || outputs[i].elements() == 0 ||
        2 * tolerance[i].rms < tolerance[i].scale || contest.semantics.override_for(outputs[i]))
      continue;
    facts.is_blind |= ++blind == outputs.size();
    contest.observe(
        {"problem.blind", Severity::warning,
         fmt::format("{}: '{}' is zero, not finite, or lost in rounding, so it cannot tell right from wrong",
                     sizes.name, outputs[i].name),
         "choose inputs for which this output means something"});
  }
}

void check_elements(Contest& contest, const Case& sizes, const Tolerance& tolerance) {
  const std::vector<Tensor> outputs = sizes.results();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (tolerance[i].worst < 0.5 || !is_floating(outputs[i].dtype) ||
        contest.semantics.override_for(outputs[i]))
      continue;
    contest.observe(
        {"tolerance.loose", Severity::warning,
         fmt::format(
             "{}: rounding can change an element of '{}' entirely, so a few wrong elements would pass",
             sizes.name, outputs[i].name),
         "if the operation has a step, keep the inputs away from it, or judge it with a check of your own"});
  }
}

void check_tightness(Contest& contest, const Case& sizes, double widening) {
  if (widening < 8) return;
  contest.observe(
      {"tolerance.widened", widening < plausible_factor ? Severity::note : Severity::warning,
       fmt::format(
           "{}: the trusted baseline's own error makes the limits {:.0f} times as wide as rounding needs",
           sizes.name, widening),
       "that is expected where it uses TF32, as cuDNN does by default; otherwise check the baseline"});
}

}  // namespace

void check_freshness(Examiner& examiner, CaseEvidence& facts) {
  Contest& contest = examiner.contest();
  Table& table = examiner.table();
  const auto fingerprint = [&](std::uint64_t draw) {
    table.deal(draw, 1);
    std::vector<Strip> inputs;
    for (std::size_t i = 0; i < table.sizes().tensors.size(); ++i) {
      const Tensor& tensor = table.sizes().tensors[i];
      if (tensor.is_read() && tensor.elements() > 0) inputs.push_back(table.arena().strip(i));
    }
    return table.device().checksums(inputs, 1, 0);
  };
  const auto first = fingerprint(0);
  const bool is_stuck = !first.empty() && first == fingerprint(1) && first == fingerprint(2);
  if (first != fingerprint(0)) {
    throw UsageError(
        fmt::format("{}: the inputs differ for the same seed; draw them from the global generators of torch, "
                    "numpy or random",
                    table.sizes().origin));
  }
  if (is_stuck) {
    facts.is_blind = true;
    contest.observe({"inputs.not_fresh", Severity::warning,
                     fmt::format("{}: the inputs are the same in every call, so a cached result would pass",
                                 table.sizes().name),
                     "make the inputs random, and do not set a seed while making them"});
  }
}

void check_limits(Examiner& examiner, CaseEvidence& facts, const Tolerance& tolerance) {
  check_signal(examiner.contest(), facts, tolerance);
  check_elements(examiner.contest(), facts.sizes, tolerance);
  check_tightness(examiner.contest(), facts.sizes, examiner.widening());
}

}  // namespace kassay
