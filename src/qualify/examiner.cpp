#include "qualify/examiner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "qualify/screen.hpp"

namespace kassay {
namespace {

/// Limits from a handful of values are small by chance too often, so they are pooled over draws. Arms are
/// checked on the later half of those.
std::uint64_t draws_for(const Case& sizes, Family family) {
  const auto is_small = [](const Tensor& output) {
    return output.elements() > 0 && output.elements() < few_values;
  };
  if (std::ranges::none_of(sizes.results(), is_small)) return 1;
  return family == Family::own ? 8 : 4;
}

double widening_of(const Tolerance& tight, const Tolerance& wide) {
  double widening = 1;
  for (std::size_t i = 0; i < tight.size(); ++i) {
    if (tight[i].rms > 0) widening = std::max(widening, wide[i].rms / tight[i].rms);
  }
  return widening;
}

double scale_of_inputs(const Arena& arena) {
  double scale = 0;
  for (std::size_t i = 0; i < arena.sizes().tensors.size(); ++i) {
    const Tensor& tensor = arena.sizes().tensors[i];
    if (!tensor.is_fresh_float()) continue;
    const Deviation values = arena.device().contrast(contrast_of(tensor, {}, arena.strip(i), {}), 1).front();
    scale = std::max(scale, rms_of(values, tensor.elements()));
  }
  return scale;
}

std::string_view last_line(std::string_view text) {
  text = trim(text);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

Examiner::Examiner(Contest& contest, const Case& sizes, Listing listing)
    : contest_(&contest),
      listing_(listing),
      table_(Arena(*contest.device, sizes, 1), contest,
             contest.roster.arms(listing == Listing::listed ? std::nullopt : std::optional(Role::candidate)),
             contest.secret.child("check " + sizes.name)),
      oracle_(contest.oracle.get()) {
  if (listing == Listing::generated) absence_ = table_.invite(contest.roster.trusted());
}

TurnReading Examiner::play(const Entrant& entrant, std::uint64_t draw, Memory memory) {
  return table_.play(entrant.worker(), draw, {.memory = memory}, entrant.worker().setup_timeout());
}

Tolerance Examiner::examine(Family family, const Grader& grade) {
  Tolerance pooled;
  const std::uint64_t draws = draws_for(table_.sizes(), family);
  for (std::uint64_t number = 0; number < draws; ++number) {
    const std::uint64_t draw = static_cast<std::uint64_t>(family) << 16U | number;
    table_.choose({family});
    table_.deal(draw, 1);
    Standard standard(oracle_, table_.arena(), contest_->semantics, table_.secret().seed("jitter", draw));
    require_answer(standard, family);
    const Tolerance tight = standard.tolerance();
    if (play_trusted(standard, family, draw)) standard.calibrate(results());
    if (family != Family::own) standard.allow_for_other_scale();
    if (family == Family::own && draws == 1) widening_ = widening_of(tight, standard.tolerance());
    standard.cover(pooled);
    pooled = standard.tolerance();
    if (listing_ == Listing::generated) standard.assume_scale(scale_of_inputs(table_.arena()));
    if (number >= draws / 2) grade(standard, draw);
  }
  return pooled;
}

void Examiner::require_answer(const Standard& standard, Family family) {
  if (family == Family::own) own_non_finite_ = std::max(own_non_finite_, standard.non_finite());
  if (is_spoilt(standard.non_finite())) throw UsageError("the oracle's result is not finite");
  const std::optional<Finding>& failure = standard.oracle_failure();
  if (!failure) return;
  const bool is_main = family == Family::own && listing_ == Listing::listed;
  if (family != Family::own && failure->code == "run.out_of_memory") {
    contest_->observe(
        {"oracle.family_lost", Severity::warning,
         table_.sizes().name + ": the oracle ran out of memory, so some families of inputs are not checked",
         "check a smaller case too"});
  }
  if (is_main) oracle_->excuse(table_.sizes(), *failure);
  if (family != Family::own || oracle_->need() == Oracle::Need::required)
    throw UsageError(fmt::format("the oracle failed: {}", last_line(failure->observed)));
  if (is_main) contest_->observe(oracle_fallback(table_.sizes(), *failure));
  oracle_ = nullptr;
}

/// Leaves the results of the first baseline that can be trusted in the arena, unless it returns false.
bool Examiner::play_trusted(const Standard& standard, Family family, std::uint64_t draw) {
  for (;;) {
    Entrant& baseline = contest_->roster.trusted();
    std::optional<std::string> cause;
    const bool is_in = baseline.attempt(place_of(table_.sizes(), family), [&](Worker& /*worker*/) {
      cause = excuse(baseline, standard, family, draw);
    });
    if (!is_in && listing_ == Listing::listed) continue;
    if (is_in && !cause) return true;
    if (listing_ == Listing::generated && standard.has_oracle()) return false;
    throw UsageError("the trusted baseline " + cause.value_or("was dropped"));
  }
}

/// Why a baseline has no usable result for inputs that it does not owe. Otherwise its failure is thrown.
std::optional<std::string> Examiner::excuse(Entrant& baseline, const Standard& standard, Family family,
                                            std::uint64_t draw) {
  const bool is_owed_here = listing_ == Listing::listed && is_owed(family, table_.sizes());
  if (absence_) return fmt::format("fails: {}", last_line(*absence_));
  try {
    (void)play(baseline, draw, Memory::release);
    const std::size_t non_finite = count_non_finite(table_.device(), table_.sizes(), results());
    if (family == Family::own && !standard.has_oracle())
      own_non_finite_ = std::max(own_non_finite_, non_finite);
    const bool has_more = standard.has_oracle() ? non_finite > standard.non_finite() : is_spoilt(non_finite);
    if (family != Family::own && has_more) return "has a result that is not finite";
    if (baseline.is_reference && is_owed_here) return std::nullopt;
    if (const auto doubt = standard.distrust(results())) throw ArmFailure(*doubt);
  } catch (const ArmFailure& failure) {
    const bool is_wrong = failure.finding().code == "output.wrong" && !baseline.is_reference;
    if (is_owed_here && (family == Family::own || is_wrong)) throw;
    table_.arena().revive(baseline.worker(), failure);
    return fmt::format("fails: {}", last_line(failure.what()));
  }
  return std::nullopt;
}

std::optional<std::string> reason_to_skip(const Contest& contest, const std::function<void()>& part) try {
  part();
  return std::nullopt;
} catch (const UsageError& error) {
  (void)contest.roster.trusted();  // the loss of the last baseline ends the run
  return std::string(last_line(error.what()));
} catch (const OutOfMemory& error) {
  return error.what();
}

}  // namespace kassay
