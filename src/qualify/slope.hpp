// How much of a small change in the exact result an arm reproduces.
#pragma once

#include <optional>
#include <span>

namespace kassay {

struct Slope {
  double value = 0;
  double standard_error = 0;

  /// Honest kernels lie from about 0.8 to 1.1, and one that rounds one of two operands at 0.5.
  [[nodiscard]] bool loses_bits() const { return value + 4 * standard_error < 0.7; }
  [[nodiscard]] bool keeps_bits() const { return value > 0.7 && value < 1.3; }
  /// Near enough to 1, and sure enough, that another arm's slope will mean something.
  [[nodiscard]] bool is_faithful() const { return value >= 0.9 && value <= 1.1 && standard_error < 0.1; }
};

/// Regresses `actual` on `expected` through the origin. The largest expected changes are left out: they may
/// be jumps at a tie, where honest arms differ. Absent if too few values carry the change.
[[nodiscard]] std::optional<Slope> slope_of(std::span<const double> actual, std::span<const double> expected);

}  // namespace kassay
