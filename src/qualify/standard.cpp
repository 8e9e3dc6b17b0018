#include "qualify/standard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/elements.hpp"
#include "qualify/mismatch.hpp"
#include "qualify/screen.hpp"
#include "qualify/second_look.hpp"

namespace kassay {

Standard::Standard(Oracle* oracle, const Arena& inputs, const Semantics& semantics, std::uint64_t seed)
    : oracle_(oracle),
      inputs_(&inputs),
      seed_(seed),
      device_(&inputs.device()),
      sizes_(inputs.sizes()),
      outputs_(sizes_.results()) {
  for (const Tensor& output : outputs_) rules_.push_back(semantics.override_for(output));
  try {
    if (oracle != nullptr) take_answer();
  } catch (const ArmFailure& failure) {
    oracle_failure_ = failure.finding();
  }
}

void Standard::take_answer() {
  // One disturbance serves all outputs: the coarsest one's, whose effect scales down linearly for the others.
  double of_inputs = 0;
  double of_outputs = 0;
  for (const Tensor& tensor : sizes_.tensors) {
    if (tensor.is_read()) of_inputs = std::max(of_inputs, jitter_of(tensor, sizes_));
    if (tensor.is_result()) of_outputs = std::max(of_outputs, jitter_of(tensor, sizes_));
  }
  jitter_ = of_outputs > 0 ? std::min(of_inputs, of_outputs) : of_inputs;
  Oracle::Answer answer = oracle_->consult(*inputs_, jitter_, seed_);
  exact_.emplace(std::move(answer.exact));
  expected_ = exact_->results();
  start_from_floors();
  const Results disturbed = answer.disturbed.results();
  non_finite_ = count_non_finite(*device_, sizes_, disturbed);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Deviation change = measure(against_expected(i, disturbed[i], tolerance_[i]));
    without_jumps_.push_back(shows_a_step(change, sizes_) ? std::optional(tolerance_[i]) : std::nullopt);
    const double own = jitter_of(outputs_[i], sizes_);
    tolerance_[i] = tolerance_[i].covering(
        room_for(change, outputs_[i].elements()).times(own < jitter_ ? own / jitter_ : 1));
    if (!is_floating(outputs_[i].dtype) && jitter_ > 0 && change.largest == 1)
      tolerance_[i].off_by_one = 3 * change.misses;
  }
}

void Standard::start_from_floors() {
  tolerance_.clear();
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    tolerance_.push_back(floor_limits(outputs_[i], sizes_, measure(against_expected(i, {}, {}))));
    if (!std::isfinite(tolerance_.back().scale)) {
      throw UsageError(fmt::format("{}: the values of '{}' are too large to square in float64", sizes_.origin,
                                   outputs_[i].name));
    }
  }
}

Contrast Standard::against_expected(std::size_t output, const Strip& actual, const Limits& limits) const {
  Contrast contrast = contrast_of(outputs_[output], actual, expected_[output], limits);
  contrast.wide = exact_ && is_floating(contrast.dtype);
  return contrast;
}

Contrast Standard::for_rule(std::size_t output, const Strip& actual) const {
  if (trusted_ && rules_[output] && rules_[output]->bound == Override::Bound::bitwise)
    return contrast_of(outputs_[output], actual, trusted_->results()[output], tolerance_[output]);
  return against_expected(output, actual, tolerance_[output]);
}

Finding Standard::mismatch(std::size_t output, const Contrast& contrast, const Limits& limits) const {
  const bool by_oracle = exact_ && contrast.expected.base == expected_[output].base;
  return describe_mismatch(*device_, outputs_[output], contrast, limits, rules_[output],
                           by_oracle ? "the oracle" : "the trusted baseline");
}

std::optional<Finding> Standard::distrust(const Results& baseline) const {
  for (std::size_t i = 0; exact_ && i < outputs_.size(); ++i) {
    const Limits limits = plausible_limits(tolerance_[i]);
    const Contrast contrast = against_expected(i, baseline[i], limits);
    Deviation deviation = measure(contrast);
    // Rounding moves an integer that is computed from floats now and then: a quantised value, a near tie.
    if (!is_floating(contrast.dtype) && sizes_.working_precision() &&
        deviation.misses <= contrast.elements / 100)
      deviation.misses = 0;
    if (limits.admit(deviation, contrast.elements)) continue;
    if (!rules_[i] || !meets(*device_, outputs_[i], contrast, *rules_[i], tolerance_[i]))
      return mismatch(i, contrast, limits);
  }
  return std::nullopt;
}

void Standard::calibrate(const Results& trusted) {
  const auto is_integer = [](const Tensor& output) { return !is_floating(output.dtype); };
  const auto is_set = [](const std::optional<Override>& rule) { return rule.has_value(); };
  if (!exact_ || std::ranges::any_of(outputs_, is_integer) || std::ranges::any_of(rules_, is_set)) {
    trusted_.emplace(*device_, sizes_, 1);
    trusted_->seal(trusted, 0, 1);
  }
  if (!exact_) {
    expected_ = trusted_->results();
    start_from_floors();
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    Limits& limits = tolerance_[i];
    if (!exact_) {
      limits = stand_in_limits(limits);
      continue;
    }
    const Deviation own = measure(against_expected(i, trusted[i], limits));
    if (own.worst >= jump_size / 5) without_jumps_[i].reset();
    limits = without_jumps_[i].value_or(limits);
    limits = limits.covering(room_for(own, outputs_[i].elements()));
  }
}

void Standard::assume_scale(double scale) {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const auto elements = static_cast<double>(outputs_[i].elements());
    if (tolerance_[i].scale > 0 || !is_floating(outputs_[i].dtype)) continue;
    tolerance_[i] = tolerance_[i].covering(
        floor_limits(outputs_[i], sizes_, {.sum_of_squares = scale * scale * elements, .largest = scale}));
  }
}

void Standard::cover(const Tolerance& earlier) {
  for (std::size_t i = 0; i < earlier.size(); ++i) tolerance_[i] = tolerance_[i].covering(earlier[i]);
}

bool Standard::admits(std::size_t output, const Strip& actual, const Deviation& deviation) const {
  const Tensor& tensor = outputs_[output];
  const Limits& limits = tolerance_[output];
  const std::optional<Override>& rule = rules_[output];
  if (rule ? meets(*device_, tensor, for_rule(output, actual), *rule, limits)
           : limits.admit(deviation, tensor.elements())) {
    return true;
  }
  if (rule && rule->atol > 0 && is_other_scale_ && limits.admit(deviation, tensor.elements())) return true;
  // An integer, or a result with an override, may agree with the trusted baseline's instead.
  if (!trusted_ || !exact_ || (!rule && is_floating(tensor.dtype))) return false;
  const Contrast with_baseline = contrast_of(tensor, actual, trusted_->results()[output], {});
  return rule ? meets(*device_, tensor, with_baseline, *rule, limits) : measure(with_baseline).misses == 0;
}

bool Standard::admits_on_second_look(std::size_t output, const Strip& actual,
                                     const Deviation& deviation) const try {
  const bool inputs_are_gone = std::ranges::any_of(sizes_.tensors, &Tensor::is_overwritten);
  if (!exact_ || jitter_ == 0 || rules_[output] || without_jumps_[output] || inputs_are_gone) return false;
  const Tensor& tensor = outputs_[output];
  const double jitter = is_floating(tensor.dtype) ? std::min(jitter_, jitter_of(tensor, sizes_)) : jitter_;
  std::optional<Vault> disturbed;
  std::uint64_t seed = seed_;
  return jumps_explain(*device_, tensor, against_expected(output, actual, tolerance_[output]), deviation,
                       tolerance_[output], [&] {
                         disturbed.reset();
                         return disturbed
                             .emplace(oracle_->disturbed(*inputs_, jitter, seed = mix64(seed + 1)))
                             .results()[output];
                       });
} catch (const ArmFailure&) {
  return false;  // the oracle's failure is not the finding
}

bool Standard::admits(const Results& results) const {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (!admits(i, results[i], measure(against_expected(i, results[i], tolerance_[i])))) return false;
  }
  return true;
}

std::vector<OutputError> Standard::check(const Results& results) const {
  std::vector<OutputError> errors;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Limits& limits = tolerance_[i];
    const Deviation deviation = measure(against_expected(i, results[i], limits));
    if (!admits(i, results[i], deviation) && !admits_on_second_look(i, results[i], deviation))
      throw ArmFailure(mismatch(i, for_rule(i, results[i]), limits));
    errors.push_back(
        {.output = outputs_[i].name,
         .rms = std::min(rms_of(deviation, outputs_[i].elements()), DBL_MAX),
         .rms_limit = limits.rms,
         .worst = std::min(deviation.worst, DBL_MAX),  // infinite where an override passes beside zeros
         .worst_limit = limits.worst,
         .largest = deviation.largest,
         .rule = rules_[i] ? std::optional(describe(*rules_[i])) : std::nullopt});
  }
  return errors;
}

std::size_t count_non_finite(Device& device, const Case& sizes, const Results& results) {
  std::size_t count = 0;
  const std::vector<Tensor> outputs = sizes.results();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!is_floating(outputs[i].dtype)) continue;
    count += device.contrast(contrast_of(outputs[i], {}, results[i], {.worst = HUGE_VAL}), 1).front().misses;
  }
  return count;
}

Finding oracle_fallback(const Case& sizes, const Finding& failure) {
  const bool no_room = failure.code == "run.out_of_memory";
  return {"oracle.fallback", Severity::warning,
          fmt::format(
              "{}: the trusted baseline stands in for the float64 oracle, under looser limits, because {}",
              sizes.name,
              no_room ? "the oracle does not fit in memory"
                      : fmt::format("the oracle failed: {}", trim(failure.observed))),
          no_room ? "check a smaller case too" : "make the reference follow the dtype of its inputs"};
}

}  // namespace kassay
