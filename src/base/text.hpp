// Quantities and words, as people type and read them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace kassay {

[[nodiscard]] std::string lowercase(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);

/// "10s", "500 ms", "2m"; a bare number is in seconds. Absent unless positive and at most a day.
[[nodiscard]] std::optional<Seconds> parse_duration(std::string_view text);

/// "1%" gives 0.01. The sign is required, because "0.5" could mean either. Absent outside 0% to 100%.
[[nodiscard]] std::optional<double> parse_percentage(std::string_view text);

[[nodiscard]] std::string format_time(Nanos time);
[[nodiscard]] std::string format_bytes(std::size_t bytes);
/// Such as "3.35 TB/s", for the unit "B".
[[nodiscard]] std::string format_rate(double per_s, std::string_view unit);

/// "did you mean 'x'?" for a near miss, and otherwise the list of choices.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string_view> choices);

/// As a command of a POSIX shell.
[[nodiscard]] std::string shell_line(std::span<const std::string> words);

/// Safe to print: control characters other than newline and tab appear as escapes.
[[nodiscard]] std::string printable(std::string_view text);

/// Likewise, for a name that must not start a line of its own.
[[nodiscard]] std::string one_line(std::string_view text);

}  // namespace kassay
