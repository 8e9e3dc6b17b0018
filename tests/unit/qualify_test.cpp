// The pure parts of qualification: declarations, generated cases, limits, and the probe's regression.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "base/errors.hpp"
#include "device/layout.hpp"
#include "problem/edge_cases.hpp"
#include "qualify/slope.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Semantics, AnySpellingGivesTheSameDeclaration) {
  for (const char* text : {"bf16", "BFloat16", " torch.bfloat16 "})
    EXPECT_EQ(parse_precision(text), Precision::bf16);
  const Semantics semantics = parse_semantics(
      "Supported = ['Non-Finite', 'HALF']\r\ntolerance = { ATOL = 1, quantile = '99 %', y = { ulps = 2 } }");
  EXPECT_THAT(semantics.supported, testing::ElementsAre(Variation::non_finite, Variation::float16));
  EXPECT_EQ(semantics.override_for({.name = "y"})->bound, Override::Bound::ulps);
  EXPECT_DOUBLE_EQ(semantics.override_for({.name = "z"})->quantile, 0.99);
  EXPECT_FALSE(semantics.override_for({.name = "index", .dtype = DType::int64}));
}

TEST(Semantics, ADeclarationThatMeansNothingOrTwoThingsIsRefused) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"precision = 'tf23'", "did you mean 'tf32'"},
           {"precision = 'int8'", "unknown precision"},
           {"tolerance = 1e-3", "must be a table"},
           {"tolerance = { atoll = 1 }", "did you mean 'atol'"},
           {"tolerance = { atol = nan }", "must be a number"},
           {"tolerance = { atol = -1 }", "not negative"},
           {"tolerance = { atol = 1, ulps = 1 }", "takes one of"},
           {"tolerance = { quantile = 99 }", "is a share"},
           {"supported = 'stride'", "did you mean 'strided'"},
           {"supported = 'strided'\nunsupported = 'strided'", "both"},
           {"any_size = { n = -1 }", "negative"},
           {"domain = [1, 0]", "above its high end"}}) {
    EXPECT_THAT([source = text] { (void)parse_semantics(source); },
                ThrowsMessage<UsageError>(HasSubstr(cause)));
  }
}

RC_GTEST_PROP(Semantics, AnyValueGivesADeclarationOrAUsageError, ()) {
  using Words = std::vector<std::string>;
  const auto value =
      rc::gen::elementOf(Words{"1", "-1", "0.5", "inf", "nan", "true", "'n'", "'fp8'", "[]", "[0, 1]",
                               "['n', 2]", "{}", "{ n = 1 }", "{ n = { n = {} } }", "'", "2026-01-01"});
  const auto key =
      rc::gen::elementOf(Words{"precision", "domain", "any_size", "supported", "tolerance", "tolerance.atol",
                               "tolerance.quantile", "tolerance.of", "tolerance.y.ulps"});
  try {
    const Semantics semantics = parse_semantics(*key + " = " + *value + "\n" + *key + " = " + *value);
    for (const auto& [output, rule] : semantics.overrides) RC_ASSERT(rule.atol >= 0 && rule.quantile > 0);
  } catch (const UsageError&) {
    RC_SUCCEED("refused");
  }
}

TEST(EdgeCases, SizesStayBetweenTheLeastAndTheLargestListed) {
  const Case listed{.name = "m=5 n=17", .axes = {{"m", 5}, {"n", 17}}};
  std::vector<std::string> titles;
  for (const EdgeCase& edge : edge_cases_for({.any_size = {{"n", 2}}}, {listed})) titles.push_back(edge.name);
  EXPECT_THAT(titles,
              testing::ElementsAre("m=5 n=2", "m=5 n=3", "m=5 n=4", "m=5 n=5", "m=5 n=15", "m=5 n=16"));
}

TEST(EdgeCases, EachListedCombinationOfTheOtherAxesGetsItsOwnOnce) {
  const auto listed = [](std::int64_t n, std::int64_t d) {
    return Case{.name = "n=" + std::to_string(n) + " d=" + std::to_string(d), .axes = {{"n", n}, {"d", d}}};
  };
  const auto cases = edge_cases_for({.any_size = {{"n"}}}, {listed(8, 1), listed(9, 1), listed(9, 2)});
  ASSERT_EQ(cases.size(), 8U);
  EXPECT_EQ(cases.back().name, "n=3 d=2");
}

RC_GTEST_PROP(Layout, AFenceTouchesItsTensorAndCoversNoOther, (bool before)) {
  Case sizes{.fence = before ? Fence::before : Fence::after};
  for (int i = 0; i < 3; ++i)
    sizes.tensors.push_back({.shape = {*rc::gen::inRange<std::int64_t>(0, 40'000)}});
  const Layout layout(sizes, 1, 0);
  for (std::size_t i = 0; i < sizes.tensors.size(); ++i) {
    const std::size_t end =
        layout.offsets[i] + round_up(sizes.tensors[i].bytes(), Layout::promised_alignment);
    RC_ASSERT(layout.offsets[i] % Layout::promised_alignment == 0U);
    RC_ASSERT(layout.fences[i] == (before ? layout.offsets[i] - Layout::fence_bytes : end));
    for (const std::size_t fence : layout.fences) {
      RC_ASSERT(fence % Layout::fence_bytes == 0U && fence + Layout::fence_bytes <= layout.slot_bytes);
      RC_ASSERT(fence >= end || fence + Layout::fence_bytes <= layout.offsets[i]);
    }
  }
}

TEST(Tolerance, TheFloorHasRoomForEverySerialSumAndNoneForBFloat16) {
  constexpr std::int64_t terms = 1 << 16;
  const Case sizes{.tensors = {{.shape = {terms}}, {.access = Access::output}}};
  const double limit = floor_limits(sizes.tensors[1], sizes, {.sum_of_squares = terms / 3.0}).rms;
  std::mt19937 random(1);
  std::uniform_real_distribution<float> value(-1, 1);
  for (int draw = 0; draw < 100; ++draw) {
    float serial = 0;
    double exact = 0;
    for (std::int64_t i = 0; i < terms; ++i) {
      const float term = value(random);
      serial += term;
      exact += term;
    }
    EXPECT_LT(std::abs(serial - exact), limit);
  }
  EXPECT_LT(limit, 0x1p-12 * std::sqrt(terms / 3.0));
}

TEST(Slope, NoiseIsNoAccusationAndALostHalfIs) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  const auto slope = [&](std::size_t count, double share, double noise) {
    std::vector<double> expected;
    std::vector<double> actual;
    while (expected.size() < count) {
      expected.push_back(1e-100 * normal(random));
      actual.push_back(share * expected.back() + 1e-100 * noise * normal(random));
    }
    return slope_of(actual, expected).value();
  };
  for (int run = 0; run < 1000; ++run) ASSERT_FALSE(slope(64, 1, run / 100.0).loses_bits());
  EXPECT_TRUE(slope(1000, 0.5, 0.5).loses_bits());
  EXPECT_NEAR(slope(10'000, 1, 1).value, 1, 0.05);
}

TEST(Slope, AFewJumpsSayNothing) {
  std::vector<double> expected(100, 1e-9);
  std::fill_n(expected.begin(), 5, 1);
  EXPECT_FALSE(slope_of(std::vector<double>(100, 1e-9), expected));
}

}  // namespace
}  // namespace kassay
