#include "analyse/accuracy.hpp"

#include <cmath>
#include <numeric>

namespace kassay {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Student's 97.5% quantile, by Cornish and Fisher's series: good to 1e-4 from 29 degrees of freedom on.
double t_quantile(double freedom) {
  constexpr double z = 1.959964;
  return z + (z * z * z + z) / (4 * freedom) +
         (5 * std::pow(z, 5) + 16 * z * z * z + 3 * z) / (96 * freedom * freedom);
}

}  // namespace

Accuracy accuracy_of(Metric metric, std::span<const double> baseline, std::span<const double> candidate) {
  const auto count = static_cast<double>(baseline.size());
  const double without = mean_of(baseline);
  const double with = mean_of(candidate);
  // Answers may flip too rarely to be seen, and no flip would mean no doubt. So two flips each way are
  // assumed.
  double squares = metric == Metric::accuracy ? 4 : 0;
  for (std::size_t i = 0; i < baseline.size(); ++i) {
    const double expected =
        metric == Metric::perplexity ? baseline[i] + with - without : baseline[i] * with / without;
    squares += std::pow(candidate[i] - expected, 2);
  }
  const double reach = t_quantile(count - 1) * std::sqrt(squares / (count - 1) / count);
  if (metric == Metric::perplexity) {
    const double change = with - without;
    return {std::exp(without), std::exp(with), std::expm1(change), std::expm1(change - reach),
            std::expm1(change + reach)};
  }
  const double worse = (metric == Metric::loss ? with - without : without - with) / without;
  return {without, with, worse, worse - reach / without, worse + reach / without};
}

}  // namespace kassay
