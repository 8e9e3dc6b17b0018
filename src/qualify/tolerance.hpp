// How far from the oracle an honest result may be. With e an error and o the oracle's output:
//
//   rms(e) = RMS(e)        worst(e) = max |e_i| / (|o_i| + RMS(o))
//
// Each norm's limit is the greatest of: three times the trusted baseline's error, three times the change that
// a small disturbance of the inputs makes, and a floor for the dtype. `worst` gets twice that.
#pragma once

#include <vector>

#include "device/operations.hpp"
#include "problem/case.hpp"

namespace kassay {

/// For one output.
struct Limits {
  /// RMS(o).
  double scale = 0;
  double rms = 0;
  double worst = 0;
  /// An integer output has this limit alone: how many elements may have been rounded the other way.
  std::uint64_t off_by_one = 0;

  /// The greater of each.
  [[nodiscard]] Limits covering(const Limits& other) const;
  [[nodiscard]] Limits times(double factor) const {
    return {scale, rms * factor, worst * factor, off_by_one};
  }
  [[nodiscard]] bool admit(const Deviation& deviation, std::size_t elements) const;
};

/// One for each of a case's results.
using Tolerance = std::vector<Limits>;

[[nodiscard]] double rms_of(const Deviation& deviation, std::size_t elements);

/// The relative disturbance of inputs that stands for rounding in this dtype.
[[nodiscard]] double jitter_of(DType dtype);

/// `values` is the oracle's output measured against zero.
[[nodiscard]] Limits floor_limits(DType dtype, const Deviation& values, std::size_t elements);

/// The limits that leave room for an error that is known to be honest.
[[nodiscard]] Limits room_for(const Deviation& honest, std::size_t elements);

/// TF32 in place of float32 costs about 16 times the floor, and later operations may amplify that.
constexpr double plausible_factor = 256;

/// The trusted baseline's own error widens the limits, so it has to meet these looser ones first.
[[nodiscard]] Limits plausible_limits(const Limits& without_baseline);

/// Where the trusted baseline stands in for the oracle, and its own error is unknown.
[[nodiscard]] Limits stand_in_limits(const Limits& floor);

/// For a result against the trusted baseline's, which may itself use up a third of the limits.
[[nodiscard]] inline Limits screening_limits(const Limits& limits) { return limits.times(2.0 / 3); }

}  // namespace kassay
