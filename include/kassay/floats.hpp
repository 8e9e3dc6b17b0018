// The narrow floating types, for host code that has no CUDA headers. They store and convert; arithmetic
// goes through float. Conversions round to nearest, ties to even, and overflow as PyTorch's do: to
// infinity, or to NaN in the one format without it.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define KASSAY_HOST_DEVICE __host__ __device__
#else
#define KASSAY_HOST_DEVICE
#endif

namespace kassay {

/// std::bit_cast, which device code cannot call.
template <class To, class From>
KASSAY_HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class Storage, unsigned MantissaBits, bool HasInfinity>
class NarrowFloat {
 public:
  NarrowFloat() = default;
  KASSAY_HOST_DEVICE explicit NarrowFloat(float value) : bits_(static_cast<Storage>(encode(value))) {}

  // NOLINTNEXTLINE(google-explicit-constructor): widening loses nothing.
  KASSAY_HOST_DEVICE operator float() const {
    if constexpr (bias == 127) {
      return same_bits<float>(std::uint32_t{bits_} << dropped);
    } else {
      const std::uint32_t magnitude = bits_ & all_ones;
      auto wide = (magnitude << dropped) + rebias;
      if (magnitude < (1U << MantissaBits)) {
        wide = same_bits<std::uint32_t>(same_bits<float>(subnormal_anchor + magnitude) -
                                        same_bits<float>(subnormal_anchor));
      }
      if (magnitude >= overflow) wide = HasInfinity && magnitude == overflow ? infinity32 : 0x7FC00000U;
      return same_bits<float>(wide | (std::uint32_t{bits_} >> sign_bit << 31U));
    }
  }

  [[nodiscard]] KASSAY_HOST_DEVICE Storage bits() const { return bits_; }

 private:
  static constexpr unsigned sign_bit = 8 * sizeof(Storage) - 1;
  static constexpr unsigned dropped = 23 - MantissaBits;
  static constexpr std::uint32_t bias = (1U << (sign_bit - MantissaBits - 1)) - 1;
  static constexpr std::uint32_t rebias = (127 - bias) << 23U;
  static constexpr std::uint32_t all_ones = (1U << sign_bit) - 1;
  static constexpr std::uint32_t overflow = HasInfinity ? all_ones >> MantissaBits << MantissaBits : all_ones;
  static constexpr std::uint32_t infinity32 = 0x7F800000U;
  /// The float whose last place is this format's smallest subnormal: adding it makes the hardware round.
  static constexpr std::uint32_t subnormal_anchor = rebias + ((dropped + 1) << 23U);

  KASSAY_HOST_DEVICE static std::uint32_t encode(float value) {
    const auto wide = same_bits<std::uint32_t>(value);
    const std::uint32_t magnitude = wide & 0x7FFFFFFFU;
    const std::uint32_t half_to_even = (1U << (dropped - 1)) - 1 + ((magnitude >> dropped) & 1U);
    std::uint32_t narrow = (magnitude - rebias + half_to_even) >> dropped;
    if (bias != 127 && magnitude < rebias + (1U << 23U)) {
      narrow = same_bits<std::uint32_t>(same_bits<float>(magnitude) + same_bits<float>(subnormal_anchor)) -
               subnormal_anchor;
    }
    if (narrow > overflow) narrow = overflow;
    if (magnitude > infinity32) narrow = all_ones;
    return narrow | (wide >> 31U << sign_bit);
  }

  Storage bits_;
};

using Float16 = NarrowFloat<std::uint16_t, 10, true>;
using BFloat16 = NarrowFloat<std::uint16_t, 7, true>;
using Float8E4M3 = NarrowFloat<std::uint8_t, 3, false>;
using Float8E5M2 = NarrowFloat<std::uint8_t, 2, true>;

}  // namespace kassay
