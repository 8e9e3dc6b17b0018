// Holds each element of a result to a bound, on the host, and notes where the misses lie. Overrides are
// judged so, and every rejection is described so.
#pragma once

#include <vector>

#include "device/device.hpp"
#include "problem/semantics.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

struct Survey {
  static constexpr std::size_t listed_misses = 256;

  std::size_t misses = 0;
  /// The indices of the first few.
  std::vector<std::size_t> missed;
  /// A NaN or an infinity in one place alone, which no quantile excuses.
  std::size_t non_finite_misses = 0;
  /// A row runs along the last axis.
  std::size_t rows_with_misses = 0;

  std::size_t last_miss = 0;
  /// The element that is furthest out, or else nearest to its bound.
  std::size_t worst = 0;
  /// For each axis, the least and the greatest index of a miss.
  std::vector<std::pair<std::size_t, std::size_t>> box;
};

/// A stretch of a tensor's elements.
struct Window {
  std::size_t first = 0;
  std::size_t end = SIZE_MAX;
};

/// `limits` serve a rule that has no bound of its own.
[[nodiscard]] Survey survey(Device& device, const Tensor& tensor, const Contrast& contrast,
                            const Override& rule, const Limits& limits, Window window = {});

/// The share of the rule's units that have no miss.
[[nodiscard]] double share_within(const Survey& found, const Tensor& tensor, const Override& rule);

[[nodiscard]] bool holds(const Survey& found, const Tensor& tensor, const Override& rule);

/// Such as "99% of rows within atol 0.0001, rtol 0".
[[nodiscard]] std::string describe(const Override& rule);

}  // namespace kassay
