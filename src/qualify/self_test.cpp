#include "qualify/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "qualify/host_values.hpp"

namespace kassay {
namespace {

constexpr std::uint64_t stale_draw = std::uint64_t{1} << 33U;

/// The constant that comes nearest to a typical result.
double typical_value(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return std::clamp(*middle, -0x1p62, 0x1p62);
}

}  // namespace

SelfTest::SelfTest(Examiner& examiner) : examiner_(&examiner) {
  const Case& sizes = examiner.table().sizes();
  if (std::ranges::any_of(sizes.tensors, &Tensor::is_fresh_float))
    lower_ = next_lower(*sizes.working_precision());
  for (std::size_t i = 0; i < names_of(Mutant{}).size(); ++i) trials_.push_back({static_cast<Mutant>(i)});
}

void SelfTest::play_baseline(const Dealing& dealing, std::uint64_t draw) {
  Entrant& baseline = examiner_->contest().roster.trusted();
  examiner_->table().choose(dealing);
  try {
    (void)examiner_->play(baseline, draw, Memory::release);
  } catch (const ArmFailure& failure) {
    examiner_->table().arena().revive(baseline.worker(), failure);
    throw;
  }
}

void SelfTest::fill_with_constants() {
  Device& device = examiner_->table().device();
  const std::vector<Tensor> outputs = examiner_->table().sizes().results();
  const Results results = examiner_->results();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (constants_.size() == i)
      constants_.push_back(typical_value(sample_of(device, results[i], outputs[i].dtype, 0)));
    device.fill(results[i], outputs[i].dtype, {false, constants_[i], constants_[i]},
                std::vector<std::uint64_t>(1));
  }
}

/// Zeroes the last 64th of each result, as a grid that was rounded down leaves it in memory that was cleared.
bool SelfTest::drop_tails() {
  Device& device = examiner_->table().device();
  const std::vector<Tensor> outputs = examiner_->table().sizes().results();
  bool changed = false;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::size_t kept = outputs[i].elements() * 63 / 64 * size_of(outputs[i].dtype);
    const Strip tail{examiner_->results()[i].at(0) + kept, outputs[i].bytes() - kept};
    changed |= std::ranges::any_of(sample_of(device, tail, outputs[i].dtype, 0),
                                   [](double value) { return value != 0; });
    device.set(tail, 1, std::byte{0});
  }
  return changed;
}

bool SelfTest::produce(Mutant mutant, Family family, std::uint64_t draw) {
  Table& table = examiner_->table();
  if (table.sizes().result_bytes() == 0) return false;
  switch (mutant) {
    case Mutant::zeros:
      for (const Strip& result : examiner_->results()) table.device().set(result, 1, std::byte{0});
      return true;
    case Mutant::constant:
      if (constants_.empty()) play_baseline({family}, draw);
      fill_with_constants();
      return true;
    case Mutant::dropped_tail: play_baseline({family}, draw); return drop_tails();
    case Mutant::stale: play_baseline({}, stale_draw); return true;
    default:
      if (lower_) play_baseline({family, {}, lower_}, draw);
      return lower_.has_value();
  }
}

void SelfTest::try_on(const Standard& standard, Family family, std::uint64_t draw) {
  Table& table = examiner_->table();
  Referee& referee = examiner_->contest().referee;
  for (MutantTrial& trial : trials_) {
    if (trial.caught_by) continue;
    bool passed = false;
    bool is_wrong = false;
    try {
      is_wrong = produce(trial.mutant, family, draw);
      table.choose({family});
      if (!is_wrong) continue;
      trial.tried = true;
      if (family == Family::own) tried_on_own_.insert(trial.mutant);
      if (!referee.is_absent())
        table.deal(draw, 1);  // a problem with a referee has no result among its inputs
      referee.review(table.arena(), 1);
      passed = standard.admits(examiner_->results());
    } catch (const ArmFailure&) {
      table.choose({family});
      if (!is_wrong) continue;  // the baseline failed, which shows nothing about the check
    }
    if (!passed) trial.caught_by = name(family);
  }
}

void SelfTest::try_on(Probe& probe) {
  MutantTrial& trial = trials_.at(static_cast<std::size_t>(Mutant::lower_precision));
  if (!trial.tried || trial.caught_by) return;
  Entrant& baseline = examiner_->contest().roster.trusted();
  baseline.attempt(examiner_->table().sizes().name, [&](Worker& /*worker*/) {
    if (probe.catches(baseline, lower_)) trial.caught_by = "probe";
  });
}

void SelfTest::conclude(CaseEvidence& facts) const {
  facts.self_test = trials_;
  bool is_blind = false;
  std::vector<std::string_view> passed;
  std::vector<std::string_view> passed_when_timed;
  for (const MutantTrial& trial : trials_) {
    if (!trial.tried) continue;
    if (!trial.caught_by) passed.push_back(in_words(trial.mutant));
    if (trial.mutant == Mutant::lower_precision) continue;
    is_blind |= !trial.caught_by;
    if (trial.caught_by && trial.caught_by != name(Family::own) && tried_on_own_.contains(trial.mutant))
      passed_when_timed.push_back(in_words(trial.mutant));
  }
  // A kernel can tell the timed inputs from the others, and skip its work for those alone.
  facts.is_blind |= is_blind || !passed_when_timed.empty();
  Contest& contest = examiner_->contest();
  if (!passed.empty()) {
    contest.observe(
        {is_blind ? "problem.blind" : "problem.precision_unchecked", Severity::warning,
         fmt::format("{}: the check cannot tell the right result from {}", facts.sizes.name,
                     fmt::join(passed, ", or ")),
         "choose inputs for which the result means more, a larger result, or a tighter tolerance"});
  }
  if (!passed_when_timed.empty()) {
    contest.observe(
        {"problem.weak_inputs", Severity::warning,
         fmt::format("{}: on the problem's own inputs, which are the timed ones, {} would pass; only "
                     "other families show that it is wrong",
                     facts.sizes.name, fmt::join(passed_when_timed, ", or ")),
         "time inputs for which the result varies more, such as zero-mean ones"});
  }
}

}  // namespace kassay
