// One word per enumerator, for flags, messages and JSON alike. An enum opts in by declaring
// `names_of(Enum)` beside itself, with the words in the enumerators' order.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace kassay {

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> names(Words... words) {
  return {words...};
}

template <class Enum>
concept Named = requires(Enum value) {
  names_of(value);
};

template <Named Enum>
[[nodiscard]] constexpr std::string_view name(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <Named Enum>
[[nodiscard]] constexpr std::optional<Enum> from_name(std::string_view word) {
  constexpr auto words = names_of(Enum{});
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == word) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace kassay
