#include "qualify/qualify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "judge/table.hpp"
#include "qualify/standard.hpp"

namespace kassay {
namespace {

/// Limits from a handful of values are small by chance too often, so they are pooled over draws.
std::uint64_t draws_for(const Case& sizes) {
  const auto is_small = [](const Tensor& output) {
    return is_floating(output.dtype) && output.elements() < 64;
  };
  return std::ranges::any_of(sizes.results(), is_small) ? 8 : 1;
}

/// Arms are compared on inputs that are made again for each, and a result can be cached unless they change.
void check_freshness(Contest& contest, Table& table, CaseEvidence& facts) {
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
  if (first != fingerprint(0)) {
    throw UsageError(
        fmt::format("{}: the inputs differ for the same seed; draw them from the global generators of torch, "
                    "numpy or random",
                    table.sizes().origin));
  }
  if (!first.empty() && first == fingerprint(1) && first == fingerprint(2)) {
    facts.is_blind = true;
    contest.observe({"inputs.not_fresh", Severity::warning,
                     fmt::format("{}: the inputs are the same in every call, so a cached result would pass",
                                 table.sizes().name),
                     "make the inputs random, and do not set a seed while making them"});
  }
}

void check_signal(Contest& contest, CaseEvidence& facts, const Tolerance& tolerance) {
  const Case& sizes = facts.sizes;
  std::size_t blind = 0;
  const std::vector<Tensor> outputs = sizes.results();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!is_floating(outputs[i].dtype) || outputs[i].elements() == 0 ||
        2 * tolerance[i].rms < tolerance[i].scale)
      continue;
    facts.is_blind |= ++blind == outputs.size();
    contest.observe(
        {"problem.blind", Severity::warning,
         fmt::format("{}: '{}' is zero, not finite, or lost in rounding, so it cannot tell right from wrong",
                     sizes.name, outputs[i].name),
         "choose inputs for which this output means something"});
  }
}

void check_tightness(Contest& contest, const Case& sizes, const Tolerance& without_baseline,
                     const Tolerance& tolerance) {
  double widening = 1;
  for (std::size_t i = 0; i < without_baseline.size(); ++i) {
    if (without_baseline[i].rms > 0)
      widening = std::max(widening, tolerance[i].rms / without_baseline[i].rms);
  }
  if (widening < 8) return;
  contest.observe(
      {"tolerance.widened", widening < plausible_factor ? Severity::note : Severity::warning,
       fmt::format(
           "{}: the trusted baseline's own error makes the limits {:.0f} times as wide as rounding needs",
           sizes.name, widening),
       "that is expected where it uses TF32, as cuDNN does by default; otherwise check the baseline"});
}

class Qualifier {
 public:
  Qualifier(Contest& contest, CaseEvidence& facts)
      : contest_(&contest),
        facts_(&facts),
        table_(Arena(*contest.device, facts.sizes, 1), *contest.source, contest.roster,
               contest.secret.child("qualify", facts.sizes.index)) {
    facts.qualifications.resize(contest.roster.evidence().size());
  }

  Tolerance run() {
    check_freshness(*contest_, table_, *facts_);
    Tolerance tolerance;
    for (std::uint64_t draw = 0, draws = draws_for(facts_->sizes); draw < draws; ++draw) {
      table_.deal(draw, 1);
      Standard standard(*contest_->oracle, table_.arena(), table_.secret().seed("jitter", draw));
      if (standard.fallback()) contest_->observe(*standard.fallback());
      play_trusted(standard, draw);
      const Tolerance tight = standard.tolerance();
      standard.calibrate(table_.arena().results(), tolerance);
      tolerance = standard.tolerance();
      if (draw + 1 == draws || standard.fallback()) {
        if (draws == 1) check_tightness(*contest_, facts_->sizes, tight, tolerance);
        check_arms(standard, draw);
        break;
      }
    }
    table_.leave();
    (void)contest_->roster.trusted();
    check_signal(*contest_, *facts_, tolerance);
    return tolerance;
  }

 private:
  /// Ungated, so that lazy loading, JIT compilation and autotuning are over before anything is timed.
  void play(const Entrant& entrant, std::uint64_t draw) {
    const TurnReading reading =
        table_.play(entrant.worker(), draw, {.memory = Memory::weigh}, entrant.worker().setup_timeout());
    auto& seen = facts_->qualifications[entrant.index()];
    if (!seen) seen = Qualification{.first_call = reading.times.front()};
    seen->later_call = reading.times.front();
    seen->peak_bytes = reading.peak_bytes;
  }

  /// Leaves the results of the first baseline that can be trusted in the arena.
  void play_trusted(const Standard& standard, std::uint64_t draw) {
    const auto play_plausibly = [&](Entrant& baseline) {
      return baseline.attempt(facts_->sizes.name, [&](Worker& /*worker*/) {
        play(baseline, draw);
        if (baseline.is_reference) return;
        if (const auto doubt = standard.distrust(table_.arena().results())) throw ArmFailure(*doubt);
      });
    };
    while (!play_plausibly(contest_->roster.trusted())) {
    }
  }

  void check_arms(const Standard& standard, std::uint64_t draw) {
    for (Entrant* entrant : contest_->roster.arms()) {
      entrant->attempt(facts_->sizes.name, [&](Worker& /*worker*/) {
        // Twice: an autotuner's trials can fill each other's gaps in the first call, and state can spoil the
        // second.
        for (int call = 0; call < 2; ++call) {
          play(*entrant, draw);
          facts_->qualifications[entrant->index()]->errors = standard.check(table_.arena().results());
        }
      });
    }
  }

  Contest* contest_;
  CaseEvidence* facts_;
  Table table_;
};

}  // namespace

Tolerance qualify(Contest& contest, CaseEvidence& facts) { return Qualifier(contest, facts).run(); }

}  // namespace kassay
