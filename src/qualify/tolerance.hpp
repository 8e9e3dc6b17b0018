// How far from the oracle an honest result may be. With e an error and o the oracle's output:
//
//   rms(e) = RMS(e)        worst(e) = max |e_i| / (|o_i| + RMS(o))
//
// Each norm's limit is the greatest of: three times the trusted baseline's error, three times the change that
// a small disturbance of the inputs makes, and a floor for the precision and the depth of the sums. `worst`
// gets twice that.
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

/// An output with fewer elements than this says little in one draw.
constexpr std::size_t few_values = 64;

/// The relative disturbance of inputs that stands for rounding in this tensor's dtype, or in the precision
/// that the case allows.
[[nodiscard]] double jitter_of(const Tensor& tensor, const Case& sizes);

/// `values` is the oracle's output measured against zero.
[[nodiscard]] Limits floor_limits(const Tensor& output, const Case& sizes, const Deviation& values);

/// The limits that leave room for an error that is known to be honest.
[[nodiscard]] Limits room_for(const Deviation& honest, std::size_t elements);

/// No rounding moves an element by this share of its size.
constexpr double jump_size = 0.25;

/// Whether so many elements jumped under the disturbance that rounding, if it could reach the step, would
/// have made some of the baseline's jump too.
[[nodiscard]] bool shows_a_step(const Deviation& change, const Case& sizes);

/// TF32 in place of float32 costs about 16 times the floor, and later operations may amplify that.
constexpr double plausible_factor = 256;

/// The trusted baseline's own error widens the limits, so it has to meet these looser ones first.
[[nodiscard]] Limits plausible_limits(const Limits& without_baseline);

/// Where the trusted baseline stands in for the oracle, and its own error is unknown.
[[nodiscard]] Limits stand_in_limits(const Limits& floor);

/// For a result against the trusted baseline's, which may itself use up a third of the limits.
constexpr double screening_factor = 2.0 / 3;

}  // namespace kassay
