#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <numeric>

#include "analyse/speedup.hpp"

namespace kassay {
namespace {

Series constant(double nanoseconds, std::size_t rounds = 40) {
  return Series(rounds, {Nanos(nanoseconds), 1});
}

Comparison against(const Series& candidate, const std::vector<Series>& baselines) {
  return compare(candidate, baselines, {}).value();
}

TEST(Interval, HasTheKnownRanks) {
  EXPECT_EQ(minimum_rounds(0.05), 15);
  EXPECT_EQ(order_statistic_rank(14, 0.05), 0);
  EXPECT_EQ(order_statistic_rank(32, 0.05), 7);
  EXPECT_EQ(order_statistic_rank(64, 0.05), 20);
  EXPECT_EQ(order_statistic_rank(128, 0.05), 47);
  EXPECT_EQ(order_statistic_rank(256, 0.05), 104);
}

TEST(Interval, IsAPairOfOrderStatistics) {
  std::vector<double> values(32);
  std::iota(values.rbegin(), values.rend(), 1);
  const Interval interval = median_interval(values, 0.05).value();
  EXPECT_EQ(interval.low, 7);
  EXPECT_EQ(interval.high, 26);
  EXPECT_EQ(median(values), 16.5);
  EXPECT_FALSE(median_interval(std::vector<double>(14), 0.05));
}

/// Exactly, by following a fair coin's paths: the chance that the interval ever misses.
TEST(Interval, MissesWithLessThanAlphaHoweverOftenItIsLookedAt) {
  std::vector<double> still_covered = {1};
  for (std::size_t n = 1; n <= 3000; ++n) {
    const std::size_t k = order_statistic_rank(n, 0.05);
    std::vector<double> next(n + 1);
    for (std::size_t below = k; below + k <= n; ++below) {
      next[below] = ((below < n ? still_covered[below] : 0) + (below > 0 ? still_covered[below - 1] : 0)) / 2;
    }
    still_covered = next;
  }
  const double missed = 1 - std::accumulate(still_covered.begin(), still_covered.end(), 0.0);
  EXPECT_LT(missed, 0.05);
  EXPECT_GT(missed, 0.03);
}

RC_GTEST_PROP(Interval, HoldsTheMedianAndWidensAsAlphaShrinks, ()) {
  const auto numbers = *rc::gen::container<std::vector<int>>(*rc::gen::inRange<std::size_t>(40, 300),
                                                             rc::gen::inRange(-50, 50));
  const std::vector<double> values(numbers.begin(), numbers.end());
  const Interval narrow = median_interval(values, 0.05).value();
  const Interval wide = median_interval(values, 0.005).value();
  RC_ASSERT(
      std::ranges::is_sorted(std::vector{wide.low, narrow.low, median(values), narrow.high, wide.high}));
}

RC_GTEST_PROP(Comparison, SwappingTheArmsInvertsTheSpeedup, ()) {
  Series left;
  Series right;
  for (int round = 0; round < 41; ++round) {
    left.push_back({Nanos(*rc::gen::inRange(100, 10000)), 1});
    right.push_back({Nanos(*rc::gen::inRange(100, 10000)), 1});
  }
  const Speedup forward = against(left, {right}).speedup;
  const Speedup backward = against(right, {left}).speedup;
  RC_ASSERT(std::abs(forward.estimate * backward.estimate - 1) < 1e-12);
  RC_ASSERT(std::abs(forward.low * backward.high - 1) < 1e-12);
}

TEST(Decide, AClaimMustClearTheMarginAndEquivalenceLieInsideIt) {
  EXPECT_EQ(decide({1.011, 1.5}, 0.01), Verdict::faster);
  EXPECT_EQ(decide({1.01, 1.5}, 0.01), Verdict::inconclusive);
  EXPECT_EQ(decide({0.5, 0.989}, 0.01), Verdict::slower);
  EXPECT_EQ(decide({0.995, 1.009}, 0.01), Verdict::equivalent);
  EXPECT_EQ(decide({0.8, 1.25}, 0.01), Verdict::inconclusive);
}

TEST(Overall, AWinHidesNeitherALossNorADoubt) {
  using enum Verdict;
  EXPECT_EQ(overall(std::vector{faster, slower, inconclusive}), mixed);
  EXPECT_EQ(overall(std::vector{inconclusive, slower}), slower);
  EXPECT_EQ(overall(std::vector{faster, inconclusive}), inconclusive);
  EXPECT_EQ(overall(std::vector{faster, equivalent}), faster);
  EXPECT_EQ(overall(std::vector{equivalent, equivalent}), equivalent);
}

TEST(Comparison, TiesAreNoWinEvenWithoutAMargin) {
  Series candidate = constant(100);
  std::fill_n(candidate.begin(), 25, RoundTime{Nanos(68), 1});
  EXPECT_NE(compare(candidate, std::vector<Series>{constant(100)}, {.margin = 0})->verdict, Verdict::faster);
}

TEST(Comparison, TheFastestBaselineDecides) {
  const Comparison result = against(constant(100), {constant(300), constant(50), constant(200)});
  EXPECT_EQ(result.fastest, 1);
  EXPECT_DOUBLE_EQ(result.speedup.estimate, 0.5);
  EXPECT_EQ(result.verdict, Verdict::slower);
}

TEST(Comparison, HabitualSlowRoundsWithholdAWinAndOneAccidentAsksForMore) {
  Series candidate = constant(50, 200);
  candidate[0].total = Nanos(20000);
  EXPECT_EQ(against(candidate, {constant(100, 200)}).verdict, Verdict::faster);
  EXPECT_FALSE(against(candidate, {constant(100, 200)}).settled);

  for (std::size_t round = 0; round < candidate.size(); round += 10) candidate[round].total = Nanos(2000);
  EXPECT_EQ(against(candidate, {constant(100, 200)}).claim, Verdict::faster);
  EXPECT_EQ(against(candidate, {constant(100, 200)}).verdict, Verdict::inconclusive);
}

TEST(Comparison, CallsWithoutDeviceWorkTie) {
  EXPECT_EQ(against(constant(0), {constant(0)}).verdict, Verdict::equivalent);
}

TEST(GeometricMean, AGainAndItsInverseCancel) {
  const Speedup mean = geometric_mean(std::vector<Speedup>{{4, 2, 8}, {0.25, 0.125, 0.5}});
  EXPECT_DOUBLE_EQ(mean.estimate, 1);
  EXPECT_DOUBLE_EQ(mean.low, 0.5);
  EXPECT_DOUBLE_EQ(mean.high, 2);
}

TEST(IsSteady, NotWhileTimesFall) {
  Series series;
  for (const double time : {900, 500, 300, 200, 101, 100, 100}) {
    series.push_back({Nanos(time), 1});
    EXPECT_FALSE(is_steady(series));
  }
  series.push_back({Nanos(100), 1});
  EXPECT_TRUE(is_steady(series));
}

}  // namespace
}  // namespace kassay
