// How much worse a task's metric is with a candidate, from both arms' scores on the same examples.
#pragma once

#include <span>

#include "base/names.hpp"

namespace kassay {

enum class Metric {
  /// The exponential of the mean score, which is a negative log-likelihood.
  perplexity,
  /// The mean score, where lower is better.
  loss,
  /// The mean score from 0 to 1, where higher is better.
  accuracy,
};

constexpr auto names_of(Metric /*tag*/) { return names("perplexity", "loss", "accuracy"); }

/// With fewer, a mean is too far from normal for its interval.
constexpr std::size_t least_examples = 30;

struct Accuracy {
  /// The metric itself.
  double baseline = 0;
  double candidate = 0;
  /// 0.01 is 1% worse, relative to the baseline's. The bounds are of a 95% interval.
  double worse = 0;
  double worse_low = 0;
  double worse_high = 0;
};

/// A paired t interval, over examples that stand for a larger population. The baseline's mean must be
/// positive, except for perplexity.
[[nodiscard]] Accuracy accuracy_of(Metric metric, std::span<const double> baseline,
                                   std::span<const double> candidate);

}  // namespace kassay
