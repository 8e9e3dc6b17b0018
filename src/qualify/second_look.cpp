#include "qualify/second_look.hpp"

#include <cmath>

#include "qualify/host_values.hpp"

namespace kassay {
namespace {

/// Each moves an element that lies within rounding of a step with a chance of nearly a half.
constexpr int disturbances = 24;

}  // namespace

bool jumps_explain(Device& device, const Tensor& output, const Contrast& contrast, const Deviation& deviation,
                   const Limits& limits, const Disturb& disturb) {
  if (deviation.misses == 0 || deviation.misses > Survey::listed_misses) return false;
  const auto value_at = [&](const Strip& strip, std::size_t index, bool is_wide = false) {
    return HostValues(device, strip, is_wide ? DType::float64 : output.dtype, index, 1).values().front();
  };
  const auto is_near = [&](double value, double other) {
    return std::abs(value - other) <= limits.worst * (std::abs(other) + limits.scale);
  };

  std::vector<std::size_t> open = survey(device, output, contrast, {}, limits).missed;
  Deviation rest{.sum_of_squares = deviation.sum_of_squares};
  for (const std::size_t index : open) {
    const double error = value_at(contrast.actual, index) - value_at(contrast.expected, index, contrast.wide);
    if (!std::isfinite(error)) return false;
    rest.sum_of_squares = std::max(0.0, rest.sum_of_squares - error * error);
  }
  if (open.size() != deviation.misses || !limits.admit(rest, output.elements())) return false;

  for (int i = 0; i < disturbances && !open.empty(); ++i) {
    const Strip disturbed = disturb();
    std::erase_if(open, [&](std::size_t index) {
      const double reached = value_at(disturbed, index);
      return !is_near(reached, value_at(contrast.expected, index, contrast.wide)) &&
             is_near(value_at(contrast.actual, index), reached);
    });
  }
  return open.empty();
}

}  // namespace kassay
