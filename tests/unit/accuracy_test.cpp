#include "analyse/accuracy.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

namespace kassay {
namespace {

TEST(Accuracy, MatchesThePairedTInterval) {
  const std::vector<double> baseline(30, 3);
  std::vector<double> candidate;
  for (int i = 0; i < 30; ++i) candidate.push_back(i % 2 == 0 ? 3 : 3.02);
  const Accuracy found = accuracy_of(Metric::perplexity, baseline, candidate);
  EXPECT_NEAR(found.baseline, std::exp(3), 1e-9);
  EXPECT_NEAR(found.worse, std::expm1(0.01), 1e-9);
  EXPECT_NEAR(found.worse_high, std::expm1(0.01 + 2.0452 * 0.01 / std::sqrt(29)), 1e-6);
}

TEST(Accuracy, NoFlipInAFewExamplesIsNoProof) {
  const auto bound = [](std::size_t examples) {
    const std::vector<double> right(examples, 1);
    return accuracy_of(Metric::accuracy, right, right).worse_high;
  };
  EXPECT_GT(bound(100), 0.03);
  EXPECT_LT(bound(1000), 0.01);
}

/// 100 examples, on which the candidate is truly about 1% worse.
Accuracy simulated(Metric metric, std::mt19937_64& random) {
  std::exponential_distribution<double> hardness(0.5);
  std::normal_distribution<double> change(0.01, 0.03);
  std::vector<double> baseline;
  std::vector<double> candidate;
  while (baseline.size() < 100) {
    if (metric == Metric::accuracy) {
      baseline.push_back(std::bernoulli_distribution(0.8)(random) ? 1 : 0);
      candidate.push_back(std::bernoulli_distribution(0.01)(random) ? 0 : baseline.back());
    } else {
      baseline.push_back(hardness(random));
      candidate.push_back(baseline.back() + change(random) * (metric == Metric::loss ? baseline.back() : 1));
    }
  }
  return accuracy_of(metric, baseline, candidate);
}

TEST(Accuracy, TheIntervalCoversTheTrueLoss) {
  std::mt19937_64 random(1);
  for (const Metric metric : {Metric::perplexity, Metric::loss, Metric::accuracy}) {
    const double truth = metric == Metric::perplexity ? std::expm1(0.01) : 0.01;
    int covered = 0;
    for (int run = 0; run < 1000; ++run) {
      const Accuracy found = simulated(metric, random);
      covered += found.worse_low <= truth && truth <= found.worse_high ? 1 : 0;
    }
    EXPECT_GE(covered, 930) << name(metric);
  }
}

}  // namespace
}  // namespace kassay
