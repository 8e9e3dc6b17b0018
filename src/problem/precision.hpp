// How exactly an arm has to compute, whatever the dtypes that it reads and writes.
#pragma once

#include <optional>
#include <string_view>

#include "problem/dtype.hpp"

namespace kassay {

/// From the finest to the coarsest.
enum class Precision { fp64, fp32, tf32, fp16, bf16, fp8 };

constexpr auto names_of(Precision /*tag*/) { return names("fp64", "fp32", "tf32", "fp16", "bf16", "fp8"); }

/// Takes any letter case, and every spelling of the matching dtype.
[[nodiscard]] std::optional<Precision> parse_precision(std::string_view text);

/// Of a floating dtype.
[[nodiscard]] Precision precision_of(DType dtype);

/// The stored bits of the mantissa.
[[nodiscard]] int mantissa_bits(Precision precision);

/// The next one with fewer bits.
[[nodiscard]] std::optional<Precision> next_lower(Precision precision);

}  // namespace kassay
