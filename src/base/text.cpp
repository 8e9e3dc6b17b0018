#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

namespace kassay {
namespace {

struct Quantity {
  double value;
  std::string unit;
};

std::optional<Quantity> parse_quantity(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc{} || !std::isfinite(value)) return std::nullopt;
  return Quantity{value, lowercase(trim(text.substr(static_cast<std::size_t>(end - text.data()))))};
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::optional<Seconds> parse_duration(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity) return std::nullopt;
  double scale = 0;
  if (quantity->unit == "ms") scale = 1e-3;
  if (quantity->unit.empty() || quantity->unit == "s" || quantity->unit == "sec") scale = 1;
  if (quantity->unit == "m" || quantity->unit == "min") scale = 60;
  if (quantity->unit == "h") scale = 3600;
  const Seconds duration{quantity->value * scale};
  if (duration <= Seconds::zero() || duration > std::chrono::hours(24)) return std::nullopt;
  return duration;
}

std::optional<double> parse_percentage(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || quantity->unit != "%" || quantity->value < 0 || quantity->value > 100) return std::nullopt;
  return quantity->value / 100;
}

std::string format_time(Nanos time) {
  const double ns = time.count();
  const auto scaled = [](double value, std::string_view unit) {
    int decimals = value < 100 ? 2 : 1;
    if (value < 10) decimals = 3;
    return fmt::format("{:.{}f} {}", value, decimals, unit);
  };
  if (ns < 1e6) return scaled(ns / 1e3, "µs");
  return ns < 1e9 ? scaled(ns / 1e6, "ms") : scaled(ns / 1e9, "s");
}

std::string format_bytes(std::size_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGTPE";
  while (value >= 1024) {
    value /= 1024;
    prefixes.remove_prefix(1);
  }
  return fmt::format("{:.1f} {}iB", value, prefixes.front());
}

std::string format_rate(double per_s, std::string_view unit) {
  std::string_view prefixes = "kMGTPE";
  per_s /= 1000;
  while (per_s >= 999.5 && prefixes.size() > 1) {
    per_s /= 1000;
    prefixes.remove_prefix(1);
  }
  return fmt::format("{:.3g} {}{}/s", per_s, prefixes.front(), unit);
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  const std::string typed = lowercase(word);
  const auto distance = [&](std::string_view choice) { return edit_distance(typed, lowercase(choice)); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest == choices.end()) return "there are none";
  if (distance(*nearest) <= std::min<std::size_t>(2, nearest->size() / 2)) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  return fmt::format("the choices are {}", fmt::join(choices, ", "));
}

std::string shell_line(std::span<const std::string> words) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/%";
  std::string line;
  for (const std::string& word : words) {
    const char* quote = !word.empty() && word.find_first_not_of(plain) == std::string::npos ? "" : "'";
    line += (line.empty() ? "" : " ") + std::string(quote);
    for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += quote;
  }
  return line;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == 0xC2 && next >= 0x80 && next <= 0x9F) {  // the C1 controls, which terminals obey too
      safe += fmt::format("\\u{:04x}", next);
      ++i;
    } else if ((byte < 0x20 && byte != '\n' && byte != '\t') || byte == 0x7F) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += text[i];
    }
  }
  return safe;
}

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace kassay
