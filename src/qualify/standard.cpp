#include "qualify/standard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "qualify/mismatch.hpp"

namespace kassay {

Contrast contrast_of(const Tensor& tensor, const Strip& actual, const Strip& expected, const Limits& limits) {
  return {.actual = actual,
          .expected = expected,
          .dtype = tensor.dtype,
          .elements = tensor.elements(),
          .scale = limits.scale,
          .limit = limits.worst};
}

Standard::Standard(Oracle& oracle, const Arena& inputs, std::uint64_t seed)
    : device_(&inputs.device()), sizes_(inputs.sizes()), outputs_(sizes_.results()) {
  // One disturbance serves all outputs: the coarsest one's, whose effect scales down linearly for the others.
  double of_inputs = 0;
  double of_outputs = 0;
  for (const Tensor& tensor : sizes_.tensors) {
    if (tensor.is_read()) of_inputs = std::max(of_inputs, jitter_of(tensor.dtype));
    if (tensor.is_result()) of_outputs = std::max(of_outputs, jitter_of(tensor.dtype));
  }
  const double jitter = of_outputs > 0 ? std::min(of_inputs, of_outputs) : of_inputs;
  try {
    Oracle::Answer answer = oracle.consult(inputs, jitter, seed);
    exact_.emplace(std::move(answer.exact));
    expected_ = exact_->results();
    start_from_floors();
    const Results disturbed = answer.disturbed.results();
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Deviation change = measure(against_expected(i, disturbed[i], tolerance_[i]));
      const double own = jitter_of(outputs_[i].dtype);
      tolerance_[i] = tolerance_[i].covering(
          room_for(change, outputs_[i].elements()).times(own < jitter ? own / jitter : 1));
      if (!is_floating(outputs_[i].dtype) && jitter > 0 && change.largest == 1)
        tolerance_[i].off_by_one = 3 * change.misses;
    }
  } catch (const ArmFailure& failure) {
    const std::string_view cause = trim(failure.finding().observed);
    const bool no_room = failure.finding().code == "run.out_of_memory";
    fallback_ = Finding{
        "oracle.fallback", Severity::warning,
        fmt::format(
            "{}: the trusted baseline stands in for the float64 oracle, under looser limits, because {}",
            sizes_.name,
            no_room ? "the oracle does not fit in memory" : fmt::format("the oracle failed: {}", cause)),
        no_room ? "check a smaller case too" : "make the reference follow the dtype of its inputs"};
  }
}

void Standard::start_from_floors() {
  tolerance_.clear();
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    tolerance_.push_back(
        floor_limits(outputs_[i].dtype, measure(against_expected(i, {}, {})), outputs_[i].elements()));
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

Finding Standard::mismatch(std::size_t output, const Contrast& contrast, const Limits& limits) const {
  return describe_mismatch(*device_, outputs_[output], contrast, measure(contrast), limits,
                           exact_ ? "the oracle" : "the trusted baseline");
}

std::optional<Finding> Standard::distrust(const Results& baseline) const {
  for (std::size_t i = 0; exact_ && i < outputs_.size(); ++i) {
    const Limits limits = plausible_limits(tolerance_[i]);
    const Contrast contrast = against_expected(i, baseline[i], limits);
    Deviation deviation = measure(contrast);
    // Rounding moves an integer that is computed from floats now and then: a quantised value, a near tie.
    const bool from_floats =
        std::ranges::any_of(sizes_.tensors, [](const Tensor& any) { return is_floating(any.dtype); });
    if (!is_floating(contrast.dtype) && from_floats && deviation.misses <= contrast.elements / 100)
      deviation.misses = 0;
    if (!limits.admit(deviation, contrast.elements)) return mismatch(i, contrast, limits);
  }
  return std::nullopt;
}

void Standard::calibrate(const Results& trusted, const Tolerance& earlier) {
  const auto is_integer = [](const Tensor& output) { return !is_floating(output.dtype); };
  if (!exact_ || std::ranges::any_of(outputs_, is_integer)) {
    trusted_.emplace(*device_, sizes_, 1);
    trusted_->seal(trusted, 0, 1);
  }
  if (!exact_) {
    expected_ = trusted_->results();
    start_from_floors();
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    Limits& limits = tolerance_[i];
    limits = exact_ ? limits.covering(
                          room_for(measure(against_expected(i, trusted[i], limits)), outputs_[i].elements()))
                    : stand_in_limits(limits);
    if (!earlier.empty()) limits = limits.covering(earlier[i]);
  }
}

std::vector<OutputError> Standard::check(const Results& results) const {
  std::vector<OutputError> errors;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Tensor& output = outputs_[i];
    const Limits& limits = tolerance_[i];
    const Contrast contrast = against_expected(i, results[i], limits);
    const Deviation deviation = measure(contrast);
    // An integer result may equal the oracle's or the trusted baseline's.
    const bool passed = limits.admit(deviation, contrast.elements) ||
                        (!is_floating(output.dtype) &&
                         measure(contrast_of(output, results[i], trusted_->results()[i], {})).misses == 0);
    if (!passed) throw ArmFailure(mismatch(i, contrast, limits));
    errors.push_back(
        {output.name, rms_of(deviation, contrast.elements), limits.rms, deviation.worst, limits.worst});
  }
  return errors;
}

}  // namespace kassay
