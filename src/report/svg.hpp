// What plots are drawn with.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/markup.hpp"

namespace kassay::svg {

/// Narrow enough for a phone to show the text at its own size.
constexpr double width = 360;
constexpr double pad = 12;
/// Room for the labels of a vertical axis.
constexpr double left = 86;

/// Logarithmic, so that twice and half as fast lie equally far from 1. Values beyond the ends are drawn at
/// them.
struct Scale {
  double low;
  double high;
  double start;
  double end;

  [[nodiscard]] double operator()(double value) const {
    return start + (end - start) * std::log(std::clamp(value, low, high) / low) / std::log(high / low);
  }
};

[[nodiscard]] inline std::string picture(double height, std::string_view title, std::string_view body) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", width, height, title,
                     body);
}

[[nodiscard]] inline std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     xml_text(text));
}

[[nodiscard]] inline std::string line(std::string_view kind, double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", kind, x1, y1, x2, y2);
}

}  // namespace kassay::svg
