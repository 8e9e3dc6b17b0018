#include "analyse/interval.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace kassay {
namespace {

constexpr double prior = 10;

double log_beta(double a, double b) { return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b); }

/// The evidence against a fair coin when `s` of `n` values lie on one side.
double log_evidence(std::size_t n, std::size_t s) {
  return static_cast<double>(n) * std::numbers::ln2 +
         log_beta(prior + static_cast<double>(s), prior + static_cast<double>(n - s)) -
         log_beta(prior, prior);
}

double nth_smallest(std::vector<double>& values, std::size_t index) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(index);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace

std::size_t order_statistic_rank(std::size_t n, double alpha) {
  // The evidence falls as s nears n/2, so bisection counts the s at which it suffices.
  std::size_t low = 0;
  std::size_t high = n / 2 + 1;
  while (low < high) {
    const std::size_t s = (low + high) / 2;
    if (log_evidence(n, s) >= -std::log(alpha)) {
      low = s + 1;
    } else {
      high = s;
    }
  }
  return low;
}

std::size_t minimum_rounds(double alpha) {
  std::size_t n = 1;
  while (order_statistic_rank(n, alpha) == 0) ++n;
  return n;
}

std::optional<Interval> median_interval(std::vector<double> values, double alpha) {
  const std::size_t k = order_statistic_rank(values.size(), alpha);
  if (k == 0) return std::nullopt;
  return Interval{nth_smallest(values, k - 1), nth_smallest(values, values.size() - k)};
}

double median(std::vector<double> values) {
  if (values.empty()) throw std::invalid_argument("there are no samples to take a median of");
  return (nth_smallest(values, (values.size() - 1) / 2) + nth_smallest(values, values.size() / 2)) / 2;
}

}  // namespace kassay
