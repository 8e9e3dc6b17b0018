// A confidence interval for a median that stays valid however often it is looked at.
//
// Mirrored random order makes the rounds' log ratios symmetric about the true one, whatever the noise's
// shape, so a sign test needs no further assumption. Mixing its likelihood ratio over a Beta(10, 10) prior
// gives a martingale, and by Ville's inequality that passes 1/α with probability at most α over all stopping
// times.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace kassay {

struct Interval {
  double low;
  double high;
};

/// The k of the interval [d(k), d(n+1−k)] over n sorted values; 0 while n is too small for any.
[[nodiscard]] std::size_t order_statistic_rank(std::size_t n, double alpha);

/// The least n that has an interval.
[[nodiscard]] std::size_t minimum_rounds(double alpha);

/// Closed at both ends, so that ties count against a claim.
[[nodiscard]] std::optional<Interval> median_interval(std::vector<double> values, double alpha);

/// Throws if there are no values.
[[nodiscard]] double median(std::vector<double> values);

}  // namespace kassay
