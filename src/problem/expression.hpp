// Integer arithmetic over a case's axes, for shapes, ranges and FLOP counts.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>

#include "problem/case.hpp"

namespace kassay {

class ExpressionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Knows + - * % and **, parentheses, and / or // (both round down). Overflow is an ExpressionError.
[[nodiscard]] std::int64_t evaluate(std::string_view expression, std::span<const Axis> axes);

[[nodiscard]] bool is_identifier(std::string_view text);

}  // namespace kassay
