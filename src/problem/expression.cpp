#include "problem/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace kassay {
namespace {

/// Bounds the parser's recursion too.
constexpr std::size_t max_length = 500;

bool is_word_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

[[noreturn]] void overflow() { throw ExpressionError("the value overflows 64 bits"); }

std::int64_t add(std::int64_t left, std::int64_t right) {
  if (__builtin_add_overflow(left, right, &left)) overflow();
  return left;
}

std::int64_t subtract(std::int64_t left, std::int64_t right) {
  if (__builtin_sub_overflow(left, right, &left)) overflow();
  return left;
}

std::int64_t multiply(std::int64_t left, std::int64_t right) {
  if (__builtin_mul_overflow(left, right, &left)) overflow();
  return left;
}

std::int64_t divide(std::int64_t left, std::int64_t right) {
  if (right == 0) throw ExpressionError("division by zero");
  if (right == -1) return subtract(0, left);
  return left / right - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
}

std::int64_t raise(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0 || exponent > 63) throw ExpressionError("an exponent must be from 0 to 63");
  std::int64_t result = 1;
  for (; exponent > 0; --exponent) result = multiply(result, base);
  return result;
}

// NOLINTBEGIN(misc-no-recursion): a recursive descent, bounded by max_length.
class Parser {
 public:
  Parser(std::string_view text, std::span<const Axis> axes) : rest_(text), axes_(axes) {}

  std::int64_t whole() {
    const std::int64_t value = sum();
    if (!trim(rest_).empty()) unexpected();
    return value;
  }

 private:
  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void unexpected() const {
    if (rest_.empty()) throw ExpressionError("it ends too early");
    throw ExpressionError(
        fmt::format("unexpected '{}'; use whole numbers, axes and + - * / % **", trim(rest_)));
  }

  std::int64_t sum() {
    for (std::int64_t value = product();;) {
      if (take("+")) {
        value = add(value, product());
      } else if (take("-")) {
        value = subtract(value, product());
      } else {
        return value;
      }
    }
  }

  std::int64_t product() {
    for (std::int64_t value = power();;) {
      if (take("*")) {
        value = multiply(value, power());
      } else if (take("//") || take("/")) {
        value = divide(value, power());
      } else if (take("%")) {
        const std::int64_t divisor = power();
        value = subtract(value, multiply(divide(value, divisor), divisor));
      } else {
        return value;
      }
    }
  }

  std::int64_t power() {
    if (take("-")) return subtract(0, power());
    const std::int64_t base = atom();
    return take("**") ? raise(base, power()) : base;
  }

  std::int64_t atom() {
    if (take("(")) {
      const std::int64_t value = sum();
      if (!take(")")) unexpected();
      return value;
    }
    const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
    if (word.empty()) unexpected();
    const std::int64_t value = is_identifier(word) ? axis(word) : number(word);
    rest_.remove_prefix(word.size());
    return value;
  }

  [[nodiscard]] std::int64_t number(std::string digits) const {
    std::erase(digits, '_');
    std::int64_t value = 0;
    const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (status == std::errc::result_out_of_range) overflow();
    if (end != digits.data() + digits.size()) unexpected();
    return value;
  }

  [[nodiscard]] std::int64_t axis(const std::string& word) const {
    std::vector<std::string_view> known;
    for (const Axis& axis : axes_) {
      if (axis.name == word) return axis.size;
      known.emplace_back(axis.name);
    }
    throw ExpressionError(fmt::format("the case has no axis '{}'; {}", word, suggest(word, known)));
  }

  std::string_view rest_;
  std::span<const Axis> axes_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::int64_t evaluate(std::string_view expression, std::span<const Axis> axes) {
  if (expression.size() > max_length) {
    throw ExpressionError(fmt::format("an expression may have at most {} characters", max_length));
  }
  return Parser(expression, axes).whole();
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_word_character);
}

}  // namespace kassay
