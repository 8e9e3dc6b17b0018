// From the rounds' times to a speedup, and to the decision to stop measuring.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analyse/verdict.hpp"
#include "base/time.hpp"

namespace kassay {

/// One arm's calls in one round.
struct RoundTime {
  Nanos total{};
  std::size_t calls = 0;
  /// It counts in the totals alone, so that no arm can hide slow calls in a disturbance.
  bool was_repeated = false;

  [[nodiscard]] Nanos mean() const { return total / static_cast<double>(calls); }
};

/// One arm's rounds, in order. Arms that are compared have the same rounds.
using Series = std::vector<RoundTime>;

struct Speedup {
  double estimate = 1;
  double low = 1;
  double high = 1;

  [[nodiscard]] Interval interval() const { return {low, high}; }
  /// The relative half-width: 0.005 for ±0.5%.
  [[nodiscard]] double resolution() const;
};

struct Criteria {
  /// The share of the error rate that one interval may spend.
  double alpha = 0.05;
  double margin = 0.01;
  double resolution = 0.005;
  double stop_below = 0;
};

/// A candidate against every baseline, in one case.
struct Comparison {
  /// In the baselines' order.
  std::vector<Speedup> each;
  std::size_t fastest = 0;
  /// Each figure is the least over the baselines: `faster` means faster than all of them.
  Speedup speedup;
  /// The ratio of total times, with two standard errors. Slow calls that the median hides show here.
  Speedup totals;
  /// What the interval alone says.
  Verdict claim = Verdict::inconclusive;
  /// The claim, unless the totals contradict it beyond their noise.
  Verdict verdict = Verdict::inconclusive;
  /// More rounds would add nothing that was asked for.
  bool settled = false;
};

/// Absent while there are too few rounds for an interval.
[[nodiscard]] std::optional<Comparison> compare(const Series& candidate, std::span<const Series> baselines,
                                                const Criteria& criteria);

/// The median of the rounds' means.
[[nodiscard]] Nanos typical_time(const Series& series);

[[nodiscard]] Speedup geometric_mean(std::span<const Speedup> speedups);

/// Whether the latest rounds are no longer quicker than those before them.
[[nodiscard]] bool is_steady(const Series& series);

}  // namespace kassay
