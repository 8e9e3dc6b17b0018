#include "qualify/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "device/elements.hpp"
#include "qualify/host_values.hpp"

namespace kassay {
namespace {

constexpr std::size_t chunk_elements = 1 << 20;

double held_by(DType dtype, double value) {
  if (!is_floating(dtype)) return value;
  return visit(dtype, [&]<class T>(T) { return static_cast<double>(narrowed<T>(value)); });
}

/// The distance from this value to the dtype's next one away from zero.
double ulp_at(DType dtype, double value) {
  const auto spacing = [&](int bits, int least_exponent) {
    return std::ldexp(1.0, std::max(std::ilogb(value), least_exponent) - bits);
  };
  switch (dtype) {
    case DType::float64: return spacing(52, -1022);
    case DType::float32: return spacing(23, -126);
    case DType::float16: return spacing(10, -14);
    case DType::bfloat16: return spacing(7, -126);
    case DType::float8_e4m3: return spacing(3, -6);
    case DType::float8_e5m2: return spacing(2, -14);
    default: return 1;
  }
}

/// An error over what is allowed, so that a miss is over 1. A NaN or an infinity in one place gives infinity.
double excess_of(double actual, double expected, DType dtype, const Override& rule, const Limits& limits) {
  const double held = held_by(dtype, expected);
  if (!std::isfinite(actual) || !std::isfinite(held))
    return actual == held || (std::isnan(actual) && std::isnan(held)) ? 0 : HUGE_VAL;
  const bool is_derived = rule.bound == Override::Bound::derived;
  const double error = std::abs(actual - (is_derived ? expected : held));
  const double allowed = is_derived
                             ? limits.worst * (std::abs(expected) + limits.scale)
                             : rule.atol + rule.rtol * std::abs(held) + rule.ulps * ulp_at(dtype, held);
  if (allowed > 0) return error / allowed;
  return error > 0 ? 2 + error : 0;
}

std::size_t row_length(const Tensor& tensor) {
  return tensor.shape.size() < 2 ? 1
                                 : std::max<std::size_t>(1, static_cast<std::size_t>(tensor.shape.back()));
}

void note_miss(Survey& found, const Tensor& tensor, std::size_t index) {
  const bool is_first = found.misses++ == 0;
  if (found.misses <= Survey::listed_misses) found.missed.push_back(index);
  if (is_first || index / row_length(tensor) != found.last_miss / row_length(tensor))
    ++found.rows_with_misses;
  found.last_miss = index;
  found.box.resize(tensor.shape.size(), {SIZE_MAX, 0});
  for (std::size_t axis = tensor.shape.size(); axis-- > 0;) {
    const auto size = static_cast<std::size_t>(tensor.shape[axis]);
    auto& [least, greatest] = found.box[axis];
    least = std::min(least, index % size);
    greatest = std::max(greatest, index % size);
    index /= size;
  }
}

}  // namespace

Survey survey(Device& device, const Tensor& tensor, const Contrast& contrast, const Override& rule,
              const Limits& limits, Window window) {
  // Doubles hold neither a zero's sign apart nor the low bits of a large integer.
  const bool by_bits =
      !contrast.wide && (rule.bound == Override::Bound::bitwise ||
                         (rule.bound == Override::Bound::derived && !is_floating(tensor.dtype)));
  Survey found{.worst = window.first};
  double worst = 0;
  const std::size_t end = std::min(window.end, contrast.elements);
  for (std::size_t first = window.first; first < end; first += chunk_elements) {
    const std::size_t count = std::min(chunk_elements, end - first);
    const HostValues actual(device, contrast.actual, contrast.dtype, first, count);
    const HostValues expected(device, contrast.expected, contrast.wide ? DType::float64 : contrast.dtype,
                              first, count);
    for (std::size_t i = 0; i < count; ++i) {
      double excess = excess_of(actual.values()[i], expected.values()[i], tensor.dtype, rule, limits);
      if (by_bits && excess == 0 && !std::isnan(actual.values()[i]) &&
          !std::ranges::equal(actual.bytes_of(i), expected.bytes_of(i))) {
        excess = 2;
      }
      if (excess > worst) std::tie(worst, found.worst) = std::pair(excess, first + i);
      if (excess > 1) note_miss(found, tensor, first + i);
      if (excess == HUGE_VAL) ++found.non_finite_misses;
    }
  }
  return found;
}

double share_within(const Survey& found, const Tensor& tensor, const Override& rule) {
  const bool by_rows = rule.unit == Override::Unit::row;
  const std::size_t units = tensor.elements() / (by_rows ? row_length(tensor) : 1);
  if (units == 0) return 1;
  return static_cast<double>(units - (by_rows ? found.rows_with_misses : found.misses)) /
         static_cast<double>(units);
}

bool holds(const Survey& found, const Tensor& tensor, const Override& rule) {
  return found.misses == 0 || (found.non_finite_misses == 0 && rule.quantile < 1 &&
                               share_within(found, tensor, rule) >= rule.quantile);
}

std::string describe(const Override& rule) {
  std::string bound = "within the derived limit";
  switch (rule.bound) {
    case Override::Bound::bitwise: return "the trusted baseline's bits";
    case Override::Bound::custom: return "the problem's own check";
    case Override::Bound::ulps: bound = fmt::format("within {:g} ulps", rule.ulps); break;
    case Override::Bound::absolute_and_relative:
      bound = fmt::format("within atol {:g}, rtol {:g}", rule.atol, rule.rtol);
      break;
    default: break;
  }
  if (rule.quantile == 1) return bound;
  return fmt::format("{:g}% of {} {}", 100 * rule.quantile,
                     rule.unit == Override::Unit::row ? "rows" : "elements", bound);
}

}  // namespace kassay
