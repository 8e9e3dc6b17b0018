#include "qualify/tolerance.hpp"

#include <algorithm>
#include <cmath>

namespace kassay {
namespace {

/// float32 leaves room for any order of summation; the narrow types get one unit in the last place.
double floor_of(DType dtype) {
  switch (dtype) {
    case DType::float64: return 0x1p-44;
    case DType::float32: return 0x1p-15;
    case DType::float16: return 0x1p-10;
    case DType::bfloat16: return 0x1p-7;
    case DType::float8_e4m3: return 0x1p-3;
    case DType::float8_e5m2: return 0x1p-2;
    default: return 0;
  }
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

double jitter_of(DType dtype) {
  switch (dtype) {
    case DType::float64: return 0x1p-47;
    case DType::float32: return 0x1p-18;
    case DType::float16: return 0x1p-11;
    default:
      return is_floating(dtype) ? 0x1p-8 : 0;  // fp8 is stored narrow, but computed in no less than bfloat16
  }
}

Limits floor_limits(DType dtype, const Deviation& values, std::size_t elements) {
  const double scale = rms_of(values, elements);
  if (scale == 0) return {};
  return {scale, floor_of(dtype) * scale, 2 * floor_of(dtype) * values.largest / (values.largest + scale)};
}

Limits room_for(const Deviation& honest, std::size_t elements) {
  return {.rms = 3 * rms_of(honest, elements), .worst = 2 * 3 * honest.worst};
}

Limits stand_in_limits(const Limits& floor) {
  // As wide as bfloat16's floor, which has room for TF32; and for the narrow types, a few units in the last
  // place.
  if (floor.rms == 0) return floor;
  return floor.times(std::clamp(floor_of(DType::bfloat16) * floor.scale / floor.rms, 4.0, plausible_factor));
}

Limits plausible_limits(const Limits& without_baseline) {
  // An error of a quarter of the values is no rounding in any dtype.
  const Limits loose = without_baseline.times(plausible_factor);
  return without_baseline.covering(
      {.rms = std::min(loose.rms, without_baseline.scale / 4), .worst = std::min(loose.worst, 0.25)});
}

}  // namespace kassay
