#include "problem/precision.hpp"

#include <array>

#include "base/text.hpp"

namespace kassay {

std::optional<Precision> parse_precision(std::string_view text) {
  if (const auto own = from_name<Precision>(lowercase(trim(text)))) return own;
  const auto dtype = parse_dtype(text);
  return dtype && is_floating(*dtype) ? std::optional(precision_of(*dtype)) : std::nullopt;
}

Precision precision_of(DType dtype) {
  switch (dtype) {
    case DType::float64: return Precision::fp64;
    case DType::float32: return Precision::fp32;
    case DType::float16: return Precision::fp16;
    case DType::bfloat16: return Precision::bf16;
    default: return Precision::fp8;
  }
}

int mantissa_bits(Precision precision) {
  constexpr std::array bits = {52, 23, 10, 10, 7, 3};
  return bits.at(static_cast<std::size_t>(precision));
}

std::optional<Precision> next_lower(Precision precision) {
  if (precision == Precision::fp8) return std::nullopt;
  if (precision == Precision::tf32) return Precision::bf16;
  return static_cast<Precision>(static_cast<int>(precision) + 1);
}

}  // namespace kassay
