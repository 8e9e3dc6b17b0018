#include "qualify/tolerance.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace kassay {
namespace {

struct Allowance {
  double jitter;
  double floor;
};

/// fp32's floor leaves room for any order of a sum of ordinary length, and tf32's for the bias of truncating
/// two operands. The narrow types get one unit in the last place.
Allowance allowance_for(Precision precision) {
  switch (precision) {
    case Precision::fp64: return {0x1p-47, 0x1p-44};
    case Precision::fp32: return {0x1p-18, 0x1p-15};
    case Precision::tf32: return {0x1p-11, 0x1p-9};
    case Precision::fp16: return {0x1p-11, 0x1p-10};
    case Precision::bf16: return {0x1p-8, 0x1p-7};
    default: return {0x1p-4, 0x1p-3};
  }
}

Allowance allowance_for(const Tensor& tensor, const Case& sizes) {
  if (!is_floating(tensor.dtype)) return {0, 0};
  Allowance own = allowance_for(precision_of(tensor.dtype));
  // An fp8 tensor is stored narrow, but computed with in no less than bf16.
  own.jitter = std::min(own.jitter, allowance_for(Precision::bf16).jitter);
  if (tensor.dtype == DType::float8_e5m2) own.floor *= 2;
  const Allowance allowed = allowance_for(sizes.allowed_precision().value_or(Precision::fp64));
  return {std::max(own.jitter, allowed.jitter), std::max(own.floor, allowed.floor)};
}

/// A serial sum of k terms errs by about a third of u·√k, and gets three times that. One value of thousands
/// lies four times further out, and a few values do not average that away.
double summation_floor(const Tensor& output, const Case& sizes) {
  if (!is_floating(output.dtype)) return 0;
  std::size_t terms = 1;
  for (const Tensor& input : sizes.tensors) {
    if (input.is_read())
      terms = std::max(terms, input.elements() / std::max<std::size_t>(output.elements(), 1));
  }
  const double unit_roundoff = output.dtype == DType::float64 ? 0x1p-53 : 0x1p-24;
  const double growth = std::sqrt(static_cast<double>(terms)) * (output.elements() < few_values ? 4 : 1);
  return unit_roundoff * std::min(growth, 0x1p13);  // beyond this, a serial sum is no fair way to add
}

}  // namespace

Limits Limits::covering(const Limits& other) const {
  return {std::max(scale, other.scale), std::max(rms, other.rms), std::max(worst, other.worst),
          std::max(off_by_one, other.off_by_one)};
}

bool Limits::admit(const Deviation& deviation, std::size_t elements) const {
  const bool rounded_otherwise = deviation.misses <= off_by_one && deviation.largest == 1;
  return (deviation.misses == 0 || rounded_otherwise) && rms_of(deviation, elements) <= rms;
}

double rms_of(const Deviation& deviation, std::size_t elements) {
  return std::sqrt(deviation.sum_of_squares / static_cast<double>(std::max<std::size_t>(elements, 1)));
}

double jitter_of(const Tensor& tensor, const Case& sizes) { return allowance_for(tensor, sizes).jitter; }

Limits floor_limits(const Tensor& output, const Case& sizes, const Deviation& values) {
  const double scale = rms_of(values, output.elements());
  if (scale == 0) return {};
  const double floor = std::max(allowance_for(output, sizes).floor, summation_floor(output, sizes));
  // Flushing subnormal values to zero is a GPU's usual way, in every dtype that has float32's range.
  const bool may_flush = output.dtype == DType::float32 || output.dtype == DType::bfloat16;
  const double flushed = may_flush ? 0x1p-126 : 0;
  return {scale, std::max(floor * scale, flushed),
          std::max(2 * floor * values.largest / (values.largest + scale), flushed / scale)};
}

Limits room_for(const Deviation& honest, std::size_t elements) {
  return {.rms = 3 * rms_of(honest, elements), .worst = std::min(2 * 3 * honest.worst, DBL_MAX)};
}

bool shows_a_step(const Deviation& change, const Case& sizes) {
  // Under a contract, an arm may round its inputs where the baseline does not.
  if (change.worst <= jump_size || sizes.allowed_precision()) return false;
  // The wide types are disturbed by 64 units in the last place, and the narrow ones by one.
  return change.misses >= (sizes.working_precision() <= Precision::fp32 ? 16 * 64 : 16);
}

Limits stand_in_limits(const Limits& floor) {
  // As wide as bfloat16's floor, which has room for TF32; and for the narrow types, a few units in the last
  // place.
  if (floor.rms == 0) return floor;
  return floor.times(
      std::clamp(allowance_for(Precision::bf16).floor * floor.scale / floor.rms, 4.0, plausible_factor));
}

Limits plausible_limits(const Limits& without_baseline) {
  // An error of a quarter of the values is no rounding in any dtype.
  const Limits loose = without_baseline.times(plausible_factor);
  return without_baseline.covering(
      {.rms = std::min(loose.rms, without_baseline.scale / 4), .worst = std::min(loose.worst, 0.25)});
}

}  // namespace kassay
