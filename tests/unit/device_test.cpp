// The judge's bulk operations, on each device, against answers that are worked out here.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "device/device.hpp"
#include "device/elements.hpp"

namespace kassay {
namespace {

class OnDevice : public testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    if (const auto reason = GetParam() == DeviceKind::cuda ? why_no_gpu() : std::nullopt)
      GTEST_SKIP() << "needs a GPU: " << *reason;
    device_ = open_device({GetParam()});
  }

  Device& device() { return *device_; }

  template <class T>
  Strip holding(const std::vector<T>& values) {
    buffers_.push_back(device_->allocate(values.size() * sizeof(T) + 8, Placement::sealed));
    device_->upload(buffers_.back()->data(), std::as_bytes(std::span(values)));
    return {.base = buffers_.back()->data(), .bytes = values.size() * sizeof(T)};
  }

  template <class T>
  std::vector<T> read(const Strip& strip) {
    std::vector<T> values(strip.bytes / sizeof(T));
    device_->download(std::as_writable_bytes(std::span(values)), strip.base);
    return values;
  }

  template <class T>
  std::vector<T> drawn(DType dtype, const Distribution& values, std::uint64_t seed) {
    const Strip strip = holding(std::vector<T>(200'003));
    device_->fill(strip, dtype, values, std::vector{seed});
    return read<T>(strip);
  }

 private:
  std::unique_ptr<Device> device_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
};

INSTANTIATE_TEST_SUITE_P(Both, OnDevice, testing::Values(DeviceKind::cpu, DeviceKind::cuda),
                         [](const auto& info) { return std::string(name(info.param)); });

TEST_P(OnDevice, ARewriteDrawsItsBlocksAndClampsThem) {
  const Strip strip = holding(std::vector<float>(50'000, 0.25F));
  device().rewrite({strip.base, 50'000, DType::float32, {3, Pattern::odd_blocks}, {}, -6, HUGE_VAL, 1});
  const auto values = read<float>(strip);
  for (std::ptrdiff_t block = 0; block < 5; ++block) {
    const auto [least, greatest] = std::ranges::minmax(std::span(values).subspan(block * 10'000, 10'000));
    EXPECT_EQ(least, block % 2 == 0 ? 0.25F : -6);
    EXPECT_EQ(greatest > 9, block % 2 == 1);
  }
}

TEST_P(OnDevice, ANudgeChangesOnlyLowBitsAndKeepsWholeAndEqualValues) {
  const Strip strip = holding(std::vector<float>{1.3F, -1.3F, 257, 0});
  device().rewrite({.data = strip.base, .elements = 4, .rounding = {3, 0x1p-13, 23}, .seed = 1});
  const auto values = read<float>(strip);
  EXPECT_GT(values[0], 1.25F);
  EXPECT_LT(values[0], 1.25F * (1 + 0x1p-13F));
  EXPECT_EQ(values, (std::vector<float>{values[0], -values[0], 257, 0}));
}

TEST_P(OnDevice, NormalValuesAreNormalAndDependOnTheSeedAlone) {
  auto values = drawn<float>(DType::float32, {}, 0x1234'5678'9ABC'DEF0);
  const auto other = drawn<float>(DType::float32, {}, 0x1234'5679'9ABC'DEF0);
  const auto count = static_cast<double>(values.size());
  EXPECT_EQ(values, drawn<float>(DType::float32, {}, 0x1234'5678'9ABC'DEF0));
  EXPECT_NEAR(std::inner_product(values.begin(), values.end(), other.begin(), 0.0) / count, 0, 0.01);
  EXPECT_NEAR(std::inner_product(values.begin() + 1, values.end(), values.begin(), 0.0) / count, 0, 0.01);

  std::ranges::sort(values);
  double distance = 0;  // Kolmogorov's; 1.95 / √n is passed once in a thousand
  for (std::size_t i = 0; i < values.size(); ++i) {
    distance = std::max(
        distance, std::abs(std::erfc(-values[i] / std::sqrt(2.0)) / 2 - static_cast<double>(i) / count));
  }
  EXPECT_LT(distance, 1.95 / std::sqrt(count));
}

TEST_P(OnDevice, UniformIntegersReachBothEnds) {
  const auto [least, greatest] = std::ranges::minmax(drawn<std::int16_t>(DType::int16, {false, -3, 9}, 7));
  EXPECT_EQ(least, -3);
  EXPECT_EQ(greatest, 9);
}

TEST_P(OnDevice, AChecksumCoversItsBytesAndNoOthers) {
  const Strip whole = holding(std::vector<std::uint8_t>(5000));
  const std::vector<Strip> part = {{.base = whole.base + 3, .bytes = 4990}};
  const auto original = device().checksums(part, 1, 42);
  EXPECT_NE(device().checksums(part, 1, 43), original);
  for (const std::size_t at : {2, 3, 8, 2500, 4992, 4993}) {
    const Strip byte{.base = whole.base + at, .bytes = 1};
    device().set(byte, 1, std::byte{1});
    EXPECT_EQ(device().checksums(part, 1, 42) != original, at >= 3 && at < 4993) << at;
    device().set(byte, 1, std::byte{0});
  }
}

TEST_P(OnDevice, ACopyWrapsAroundItsRing) {
  std::vector<std::uint8_t> values(64);
  std::iota(values.begin(), values.end(), 0);
  const Strip source = holding(values);
  const Strip ring = holding(std::vector<std::uint8_t>(96));
  device().copy({ring.base, 19, 32, 2, 3}, {source.base, 19, 32, 0, 2}, 2);
  std::vector<std::uint8_t> expected(96);
  std::copy_n(values.begin(), 19, expected.begin() + 64);
  std::copy_n(values.begin() + 32, 19, expected.begin());
  EXPECT_EQ(read<std::uint8_t>(ring), expected);
}

TEST_P(OnDevice, AContrastGivesTheNormsAndTheFirstMiss) {
  std::vector<double> expected(300'001, 1);
  std::vector<float> actual(expected.size(), 1);
  actual[5] = 1.5;
  actual[200'000] = 5;
  actual.back() = -1;
  actual[10] = NAN;
  expected[10] = NAN;
  actual[11] = INFINITY;
  expected[11] = 1e300;
  actual[250'000] = NAN;
  const Deviation deviation = device()
                                  .contrast({holding(actual), holding(expected), DType::float32, true,
                                             actual.size(), /*scale=*/1, /*limit=*/0.5},
                                            1)
                                  .at(0);
  EXPECT_EQ(deviation.misses, 3);
  EXPECT_EQ(deviation.first_miss(), 200'000);
  EXPECT_EQ(deviation.sum_of_squares, 0.25 + 16 + 4);
  EXPECT_EQ(deviation.largest, 4);
  EXPECT_EQ(deviation.worst, 2);
}

/// Errors of any size, a few values that are not finite, and a length that ends within a block.
template <class T>
std::pair<std::vector<T>, std::vector<double>> awkward_pair(std::mt19937_64& random) {
  std::normal_distribution<double> normal;
  const double noise = std::pow(10, -static_cast<double>(random() % 4));
  std::vector<double> expected(1 + random() % 20'000);
  std::vector<T> actual;
  for (double& value : expected) {
    value = normal(random);
    actual.push_back(narrowed<T>(value + noise * normal(random)));
    if (random() % 8000 == 0) actual.back() = narrowed<T>(random() % 2 == 0 ? NAN : INFINITY);
    if (random() % 8000 == 0) value = random() % 2 == 0 ? NAN : INFINITY;
  }
  return {actual, expected};
}

TEST_P(OnDevice, AContrastInBulkIsThatOfItsElementsOneByOne) {
  std::mt19937_64 random(1);
  const auto expect_same = [&]<class T>(T zero, DType dtype) {
    const auto [actual, expected] = awkward_pair<T>(random);
    const bool of_zeros = random() % 4 == 0;
    const Contrast rule{of_zeros ? Strip{} : holding(actual),
                        holding(expected),
                        dtype,
                        true,
                        actual.size(),
                        /*scale=*/0.5,
                        /*limit=*/0.02};
    Deviation one_by_one;
    for (std::size_t i = 0; i < actual.size(); ++i)
      contrast_element(of_zeros ? zero : actual[i], expected[i], i, rule, one_by_one);
    const Deviation found = device().contrast(rule, 1).at(0);
    EXPECT_EQ(std::tuple(found.misses, found.first_miss(), found.largest),
              std::tuple(one_by_one.misses, one_by_one.first_miss(), one_by_one.largest));
    EXPECT_DOUBLE_EQ(found.worst, one_by_one.worst);
    EXPECT_NEAR(found.sum_of_squares, one_by_one.sum_of_squares, 1e-12 * one_by_one.sum_of_squares);
  };
  for (int trial = 0; trial < 20; ++trial) {
    expect_same(float{}, DType::float32);
    expect_same(BFloat16{}, DType::bfloat16);
    expect_same(Float16{}, DType::float16);
  }
}

TEST_P(OnDevice, IntegersAreComparedExactly) {
  constexpr std::int64_t large = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(
      device()
          .contrast({holding(std::vector{large}), holding(std::vector{large - 1}), DType::int64, false, 1}, 1)
          .at(0)
          .misses,
      1);
}

template <class T>
void expect_rounding_to_nearest_even(float greatest) {
  using Bits = decltype(T{}.bits());
  const auto value = [](unsigned bits) { return static_cast<float>(same_bits<T>(static_cast<Bits>(bits))); };
  unsigned bits = 0;
  for (; std::isfinite(value(bits + 1)); ++bits) {
    const float middle = value(bits) + (value(bits + 1) - value(bits)) / 2;
    const std::vector<unsigned> rounded = {T(value(bits)).bits(), T(std::nextafter(middle, 0.F)).bits(),
                                           T(middle).bits(), T(std::nextafter(middle, INFINITY)).bits()};
    ASSERT_EQ(rounded, (std::vector{bits, bits, bits + bits % 2, bits + 1}));
  }
  EXPECT_EQ(value(bits), greatest);
  EXPECT_EQ(T(-1.5F), -1.5F);
  EXPECT_TRUE(std::isnan(T(NAN)) && std::isnan(value(~0U)));
  EXPECT_FALSE(std::isfinite(T(greatest * 1.2F)));
}

TEST(NarrowFloats, EveryValueRoundsToNearestEven) {
  expect_rounding_to_nearest_even<Float16>(65504);
  expect_rounding_to_nearest_even<BFloat16>(0x1.FEp127F);
  expect_rounding_to_nearest_even<Float8E4M3>(448);
  expect_rounding_to_nearest_even<Float8E5M2>(57344);
  EXPECT_EQ(Float16(0x1p-24F).bits(), 1);
  EXPECT_EQ(Float8E4M3(0x1p-9F).bits(), 1);
}

}  // namespace
}  // namespace kassay
