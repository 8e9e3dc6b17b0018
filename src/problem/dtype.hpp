#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "base/names.hpp"
#include "kassay/abi.h"
#include "kassay/floats.hpp"

namespace kassay {

enum class DType : std::int32_t {
  float64 = KASSAY_FLOAT64,
  float32 = KASSAY_FLOAT32,
  float16 = KASSAY_FLOAT16,
  bfloat16 = KASSAY_BFLOAT16,
  float8_e4m3 = KASSAY_FLOAT8_E4M3,
  float8_e5m2 = KASSAY_FLOAT8_E5M2,
  int8 = KASSAY_INT8,
  int16 = KASSAY_INT16,
  int32 = KASSAY_INT32,
  int64 = KASSAY_INT64,
  uint8 = KASSAY_UINT8,
  uint16 = KASSAY_UINT16,
  uint32 = KASSAY_UINT32,
  uint64 = KASSAY_UINT64,
  boolean = KASSAY_BOOL,
};

constexpr auto names_of(DType /*tag*/) {
  return names("float64", "float32", "float16", "bfloat16", "float8_e4m3", "float8_e5m2", "int8", "int16",
               "int32", "int64", "uint8", "uint16", "uint32", "uint64", "bool");
}

/// Calls `visitor` with a value of the dtype's element type. A bool is visited as a byte, because an arm may
/// leave any bits in it.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Visitor>
KASSAY_HOST_DEVICE constexpr auto visit(DType dtype, Visitor visitor) {
  switch (dtype) {
    case DType::float64: return visitor(double{});
    case DType::float32: return visitor(float{});
    case DType::float16: return visitor(Float16{});
    case DType::bfloat16: return visitor(BFloat16{});
    case DType::float8_e4m3: return visitor(Float8E4M3{});
    case DType::float8_e5m2: return visitor(Float8E5M2{});
    case DType::int8: return visitor(std::int8_t{});
    case DType::int16: return visitor(std::int16_t{});
    case DType::int32: return visitor(std::int32_t{});
    case DType::int64: return visitor(std::int64_t{});
    case DType::uint16: return visitor(std::uint16_t{});
    case DType::uint32: return visitor(std::uint32_t{});
    case DType::uint64: return visitor(std::uint64_t{});
    default: return visitor(std::uint8_t{});
  }
}

[[nodiscard]] constexpr bool is_floating(DType dtype) { return dtype < DType::int8; }

[[nodiscard]] constexpr std::size_t size_of(DType dtype) {
  return visit(dtype, [](auto element) { return sizeof(element); });
}

/// Takes any letter case, and the spellings of PyTorch, Triton and C: `fp32`, `half`, `torch.bfloat16`.
[[nodiscard]] std::optional<DType> parse_dtype(std::string_view text);

/// The least and the greatest finite value.
struct Bounds {
  long double low;
  long double high;
};
[[nodiscard]] Bounds bounds_of(DType dtype);

}  // namespace kassay
