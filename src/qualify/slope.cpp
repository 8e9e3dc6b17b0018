#include "qualify/slope.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kassay {

std::optional<Slope> slope_of(std::span<const double> actual, std::span<const double> expected) {
  struct Pair {
    double y;
    double x;
  };
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::isfinite(actual[i]) && std::isfinite(expected[i]) && expected[i] != 0)
      pairs.push_back({actual[i], expected[i]});
  }
  const auto kept = pairs.end() - std::ssize(pairs) / 50;
  std::ranges::nth_element(pairs, kept, {}, [](const Pair& pair) { return std::abs(pair.x); });
  pairs.erase(kept, pairs.end());

  double largest = 0;
  for (const Pair& pair : pairs) largest = std::max(largest, std::abs(pair.x));
  double xx = 0;
  double xy = 0;
  double xxxx = 0;
  for (auto& [y, x] : pairs) {
    x /= largest;  // or the fourth powers could underflow
    y /= largest;
    xx += x * x;
    xy += x * y;
    xxxx += x * x * x * x;
  }
  constexpr double least_effective_count = 8;
  if (pairs.empty() || xx * xx < least_effective_count * xxxx) return std::nullopt;

  const double slope = xy / xx;
  double scatter = 0;
  for (const auto& [y, x] : pairs) scatter += (x * (y - slope * x)) * (x * (y - slope * x));
  return Slope{slope, std::sqrt(scatter) / xx};
}

}  // namespace kassay
