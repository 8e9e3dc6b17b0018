#include "device/cpu/bulk.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "device/elements.hpp"

// Drawing stays without fused multiply-adds, so that a seed gives the same inputs on every machine.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define KASSAY_VECTORISED __attribute__((flatten, target_clones("avx2", "default")))
#define KASSAY_WIDELY_VECTORISED __attribute__((flatten, target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define KASSAY_VECTORISED
#define KASSAY_WIDELY_VECTORISED
#endif

namespace kassay {
namespace {

constexpr std::size_t block_elements = 512;

/// Adds a block to `sum`, unless it holds a value that is not finite, a new greatest error or the first miss.
/// Few blocks do, and so this loop needs no branch and no division.
template <class Actual, class Expected>
bool add_ordinary_block(const Actual* actual, const Expected* expected, std::size_t count,
                        const Contrast& rule, Deviation& sum) {
  const double largest = sum.largest;
  const double worst = sum.worst;
  const double scale = rule.scale;
  const double limit = rule.limit;
  double squares = 0;
  std::uint64_t misses = 0;
  std::uint64_t news = 0;
#pragma omp simd reduction(+ : squares, misses, news)
  for (std::size_t i = 0; i < count; ++i) {
    const auto want = static_cast<double>(expected[i]);
    const double error = fabs(static_cast<double>(actual[i]) - want);
    const double size = fabs(want) + scale;
    squares += error * error;
    misses += error > limit * size ? 1 : 0;
    news += error <= largest ? 0 : 1;
    news += error > worst * size ? 1 : 0;
  }
  if (news > 0 || (misses > 0 && sum.misses == 0)) return false;
  sum.sum_of_squares += squares;
  sum.misses += misses;
  return true;
}

template <class Actual, class Expected>
void add_blocks(const Actual* actual, const Expected* expected, const Contrast& rule, Deviation& sum) {
  const std::array<Actual, block_elements> zeros{};
  for (std::size_t start = 0; start < rule.elements; start += block_elements) {
    const std::size_t count = std::min(block_elements, rule.elements - start);
    const Actual* own = actual == nullptr ? zeros.data() : actual + start;
    if constexpr (std::is_integral_v<Actual>) {
      if (std::equal(own, own + count, expected + start)) continue;
    } else {
      if (add_ordinary_block(own, expected + start, count, rule, sum)) continue;
    }
    for (std::size_t i = 0; i < count; ++i)
      contrast_element(own[i], expected[start + i], start + i, rule, sum);
  }
}

KASSAY_VECTORISED void fill(std::byte* data, std::size_t bytes, DType dtype, Distribution values,
                            std::uint64_t seed) {
  visit(dtype, [=]<class T>(T) {
    T* elements = reinterpret_cast<T*>(data);
    const std::size_t count = bytes / sizeof(T);
    if (values.normal) {
      for (std::size_t i = 0; i < count; ++i) elements[i] = normal_element<T>({seed, i});
    } else {
      for (std::size_t i = 0; i < count; ++i)
        elements[i] = uniform_element<T>({seed, i}, values.low, values.high);
    }
  });
}

KASSAY_WIDELY_VECTORISED std::uint64_t checksum(const Words words, std::uint64_t key) {
  const std::size_t count = words.count();
  if (count == 0) return 0;
  std::uint64_t sum = words.term(0, key) + (count > 1 ? words.term(count - 1, key) : 0);
  for (std::size_t i = 1; i + 1 < count; ++i) sum += words.inner_term(i, key);
  return sum;
}

KASSAY_WIDELY_VECTORISED Deviation deviation(const std::byte* actual, const std::byte* expected,
                                             const Contrast& rule) {
  Deviation sum;
  visit_pair(rule, [&]<class Actual, class Expected>(Actual, Expected) {
    add_blocks(reinterpret_cast<const Actual*>(actual), reinterpret_cast<const Expected*>(expected), rule,
               sum);
  });
  return sum;
}

}  // namespace

void fill_on_host(std::byte* data, std::size_t bytes, DType dtype, Distribution values, std::uint64_t seed) {
  fill(data, bytes, dtype, values, seed);
}

std::uint64_t checksum_on_host(const std::byte* data, std::size_t bytes, std::uint64_t key) {
  return checksum({data, bytes}, key);
}

Deviation contrast_on_host(const Contrast& contrast, std::size_t call) {
  const std::byte* actual = contrast.actual.base == nullptr ? nullptr : contrast.actual.at(call);
  const std::byte* expected = contrast.expected.at(call);
  if (actual != nullptr && !contrast.wide && std::memcmp(actual, expected, contrast.actual.bytes) == 0)
    return {};
  return deviation(actual, expected, contrast);
}

}  // namespace kassay
