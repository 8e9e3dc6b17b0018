// The judge's bulk operations, as plain data that a GPU kernel can take. Each covers all calls of a turn.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "problem/dtype.hpp"

namespace kassay {

/// The same stretch of bytes in each of a ring of slots.
struct Strip {
  std::byte* base = nullptr;
  std::size_t bytes = 0;
  std::size_t stride = 0;
  /// The slot of a turn's first call.
  std::size_t first = 0;
  std::size_t slots = 1;

  [[nodiscard]] KASSAY_HOST_DEVICE std::byte* at(std::size_t call) const {
    return base + (first + call) % slots * stride;
  }

  /// The strip that starts at this one's `call`.
  [[nodiscard]] Strip from(std::size_t call) const { return {base, bytes, stride, first + call, slots}; }
};

struct Distribution {
  /// Standard normal if set; otherwise uniform from `low` to `high`, both included.
  bool normal = true;
  double low = 0;
  double high = 0;
};

/// Between a floating dtype and float64, with each value multiplied by 1 + jitter·U(−1, 1).
struct Conversion {
  enum class Direction { widen, narrow };

  std::byte* narrow = nullptr;
  std::byte* wide = nullptr;
  std::size_t elements = 0;
  DType dtype = DType::float32;
  Direction direction = Direction::widen;
  double jitter = 0;
  std::uint64_t seed = 0;
};

/// Which elements a Spread draws. A tensor has five blocks, so that both its ends are of one kind.
enum class Pattern { everywhere, even_blocks, odd_blocks, sparse };

constexpr auto names_of(Pattern /*tag*/) {
  return names("everywhere", "even_blocks", "odd_blocks", "sparse");
}

/// Zero-mean normal values. In the sparse pattern, all but one in 32 and the last are 64 times smaller.
struct Spread {
  /// Zero draws nothing.
  double scale = 0;
  Pattern pattern = Pattern::everywhere;
};

/// Rounds to `kept_bits` of mantissa, multiplies by 1 + nudge·U(0, 1), and rounds to `final_bits`. Whole
/// numbers stay, and equal values stay equal, so that masks, triangles and symmetries survive.
struct Rounding {
  int kept_bits = 52;
  double nudge = 0;
  int final_bits = 52;

  bool operator==(const Rounding&) const = default;
};

/// Changes a floating tensor in place: draws, then rounds, then clamps.
struct Rewrite {
  std::byte* data = nullptr;
  std::size_t elements = 0;
  DType dtype = DType::float32;
  Spread spread;
  Rounding rounding;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  std::uint64_t seed = 0;
};

/// An element misses where |actual − expected| > limit · (|expected| + scale). An integer misses where it
/// differs, and so does a NaN or an infinity.
struct Contrast {
  /// A null base stands for zeros, which measures `expected` itself.
  Strip actual;
  Strip expected;
  DType dtype = DType::float32;
  /// Whether `expected` is float64, as an oracle's floating outputs are.
  bool wide = false;
  std::size_t elements = 0;
  double scale = 0;
  double limit = 0;
};

/// Starts as all zero bits. The three norms cover the pairs in which both values are finite.
struct Deviation {
  double sum_of_squares = 0;
  double largest = 0;
  /// The greatest |error| / (|expected| + scale).
  double worst = 0;
  std::uint64_t misses = 0;
  /// The complement of the first miss's index, so that the maximum finds it.
  std::uint64_t first_miss_complement = 0;

  [[nodiscard]] std::uint64_t first_miss() const { return ~first_miss_complement; }
};

}  // namespace kassay
