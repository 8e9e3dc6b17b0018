// What the bulk operations do to one element. Both devices compile this file, so they cannot disagree, and
// the CPU's tests cover the GPU's arithmetic. Nothing here calls libm, which would stop vectorisation.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "device/operations.hpp"

namespace kassay {

constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15U;

KASSAY_HOST_DEVICE inline std::uint32_t mix32(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16U)) * 0x85EBCA6BU;
  bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
  return bits ^ (bits >> 16U);
}

KASSAY_HOST_DEVICE inline std::uint64_t mix64(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// Counter-based: an element's bits depend on the seed and its index alone, so any draw can be made again.
class RandomBits {
 public:
  KASSAY_HOST_DEVICE RandomBits(std::uint64_t seed, std::uint64_t index)
      : state_(mix32(static_cast<std::uint32_t>(index ^ seed)) +
               static_cast<std::uint32_t>((seed + index) >> 32U) * 0x2545F491U) {}

  KASSAY_HOST_DEVICE std::uint32_t next() { return mix32(state_ += 0x9E3779B9U); }
  KASSAY_HOST_DEVICE std::uint64_t next64() {
    const std::uint64_t high = next();
    return high << 32U | next();
  }

  /// In (0, 1].
  KASSAY_HOST_DEVICE float unit() {
    return (static_cast<float>(static_cast<std::int32_t>(next() >> 1U)) + 0.5F) * 0x1p-31F;
  }
  /// In [0, 1).
  KASSAY_HOST_DEVICE double unit64() { return static_cast<double>(next64() >> 11U) * 0x1p-53; }

  /// Box and Muller's transform, with series for the logarithm and the sine that are good to 1e-5.
  KASSAY_HOST_DEVICE float normal() {
    constexpr std::int32_t root_half = 0x3F3504F3;
    const std::int32_t shifted = same_bits<std::int32_t>(unit()) - root_half;
    const auto mantissa = same_bits<float>((shifted & 0x7FFFFF) + root_half);
    const float s = (mantissa - 1) / (mantissa + 1);
    const float log =
        static_cast<float>(shifted >> 23) * 0.69314718F + s * (2 + s * s * (0.66666667F + s * s * 0.4F));
    const float x = (unit() - 0.5F) * 3.14159265F;
    const float xx = x * x;
    const float sine =
        x * (1 + xx * (-1.F / 6 + xx * (1.F / 120 + xx * (-1.F / 5040 + xx * (1.F / 362880)))));
    return sqrtf(fabsf(2 * log)) * sine;
  }

 private:
  std::uint32_t state_;
};

template <class T>
KASSAY_HOST_DEVICE T narrowed(double value) {
  if constexpr (std::is_same_v<T, double>) {
    return value;
  } else {
    return static_cast<T>(static_cast<float>(value));
  }
}

template <class T>
KASSAY_HOST_DEVICE T normal_element(RandomBits bits) {
  const float value = bits.normal();
  if constexpr (std::is_same_v<T, double>) {
    // Fills the low bits, or a kernel that computes in float32 would get its inputs exactly.
    return value * (1 + (bits.unit64() - 0.5) * 0x1p-22);
  } else {
    return static_cast<T>(value);
  }
}

template <class T>
KASSAY_HOST_DEVICE T uniform_element(RandomBits bits, double low, double high) {
  if constexpr (std::is_integral_v<T>) {
    const auto least = static_cast<std::int64_t>(low);
    const auto choices = static_cast<std::uint64_t>(static_cast<std::int64_t>(high) - least) + 1;
    return static_cast<T>(least + static_cast<std::int64_t>(bits.next64() % choices));
  } else {
    const double share = bits.unit64();
    return narrowed<T>(fmin(fmax(low * (1 - share) + high * share, low), high));
  }
}

template <class T>
KASSAY_HOST_DEVICE void convert_element(const Conversion& conversion, std::size_t index) {
  T& narrow = reinterpret_cast<T*>(conversion.narrow)[index];
  double& wide = reinterpret_cast<double*>(conversion.wide)[index];
  if (conversion.direction == Conversion::Direction::narrow) {
    narrow = narrowed<T>(wide);
  } else {
    wide = static_cast<double>(narrow);
    // A whole number is most likely exact, and meant to be: a mask, a position, a count.
    if (wide != floor(wide))
      wide *= 1 + conversion.jitter * (2 * RandomBits(conversion.seed, index).unit64() - 1);
  }
}

KASSAY_HOST_DEVICE inline double rounded_to(double value, int mantissa_bits) {
  const std::uint64_t unit = std::uint64_t{1} << static_cast<unsigned>(52 - mantissa_bits);
  return same_bits<double>((same_bits<std::uint64_t>(value) + unit / 2) & ~(unit - 1));
}

template <class T>
KASSAY_HOST_DEVICE void rewrite_element(const Rewrite& rewrite, std::size_t index) {
  T& element = reinterpret_cast<T*>(rewrite.data)[index];
  auto value = static_cast<double>(element);
  const Pattern pattern = rewrite.spread.pattern;
  const std::size_t size = rewrite.elements;
  const bool is_even =
      5 * index < size || (5 * index >= 2 * size && 5 * index < 3 * size) || 5 * index >= 4 * size;
  if (rewrite.spread.scale > 0 && pattern != (is_even ? Pattern::odd_blocks : Pattern::even_blocks)) {
    RandomBits bits(rewrite.seed, index);
    const bool is_dwarfed = pattern == Pattern::sparse && bits.next() % 32 != 0 && index + 1 < size;
    const double normal = std::is_same_v<T, double> ? normal_element<double>(bits) : bits.normal();
    value = normal * rewrite.spread.scale * (is_dwarfed ? 1.0 / 64 : 1);
  }
  if (const Rounding& rounding = rewrite.rounding;
      rounding.kept_bits < 52 && fabs(value - floor(value)) > 0) {
    const double share =
        static_cast<double>(mix64(same_bits<std::uint64_t>(fabs(value)) + rewrite.seed) >> 11U) * 0x1p-53;
    value =
        rounded_to(rounded_to(value, rounding.kept_bits) * (1 + rounding.nudge * share), rounding.final_bits);
  }
  if (value < rewrite.low) value = rewrite.low;
  if (value > rewrite.high) value = rewrite.high;
  element = narrowed<T>(value);
}

template <class Actual, class Expected>
KASSAY_HOST_DEVICE void contrast_element(Actual actual, Expected expected, std::size_t index,
                                         const Contrast& rule, Deviation& sum) {
  bool missed = false;
  if constexpr (std::is_integral_v<Actual>) {
    missed = actual != expected;
    if (missed)
      sum.largest = fmax(sum.largest, fabs(static_cast<double>(actual) - static_cast<double>(expected)));
  } else {
    const auto got = static_cast<double>(actual);
    const auto want = static_cast<double>(expected);
    const double error = fabs(got - want);
    if (error < HUGE_VAL) {
      const double size = fabs(want) + rule.scale;
      sum.sum_of_squares += error * error;
      if (error > sum.largest) sum.largest = error;
      if (error > sum.worst * size) sum.worst = error / size;
      missed = error > rule.limit * size;
    } else {
      // The oracle's value may be finite and still overflow the output's dtype.
      const auto held = static_cast<double>(narrowed<Actual>(want));
      missed = got != held && (got == got || held == held);  // NOLINT(misc-redundant-expression): NaN tests
    }
  }
  if (missed) {
    ++sum.misses;
    if (~index > sum.first_miss_complement) sum.first_miss_complement = ~index;
  }
}

/// Calls `visitor` with values of a contrast's two element types.
template <class Visitor>
KASSAY_HOST_DEVICE void visit_pair(const Contrast& contrast, Visitor visitor) {
  visit(contrast.dtype, [&](auto actual) {
    if constexpr (!std::is_integral_v<decltype(actual)>) {
      if (contrast.wide) return visitor(actual, double{});
    }
    return visitor(actual, actual);
  });
}

/// The aligned words that cover a stretch of bytes. A checksum is the sum of their terms.
class Words {
 public:
  KASSAY_HOST_DEVICE Words(const std::byte* start, std::size_t bytes)
      : lead_(reinterpret_cast<std::uintptr_t>(start) % 8),
        end_(lead_ + bytes),
        words_(reinterpret_cast<const std::uint64_t*>(start - lead_)) {}

  [[nodiscard]] KASSAY_HOST_DEVICE std::size_t count() const { return (end_ + 7) / 8; }

  [[nodiscard]] KASSAY_HOST_DEVICE std::uint64_t term(std::size_t index, std::uint64_t key) const {
    std::uint64_t word = words_[index];
    if (index == 0) word &= ~std::uint64_t{0} << (8 * lead_);
    if (index == end_ / 8) word &= ~(~std::uint64_t{0} << (8 * (end_ % 8)));
    return mixed(word, index, key);
  }

  /// The same, for a word that is neither the first nor the last.
  [[nodiscard]] KASSAY_HOST_DEVICE std::uint64_t inner_term(std::size_t index, std::uint64_t key) const {
    return mixed(words_[index], index, key);
  }

 private:
  KASSAY_HOST_DEVICE static std::uint64_t mixed(std::uint64_t word, std::size_t index, std::uint64_t key) {
    return mix64(word + key + index * golden_ratio);
  }

  std::size_t lead_;
  std::size_t end_;
  const std::uint64_t* words_;
};

}  // namespace kassay
