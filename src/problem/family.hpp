// The kinds of inputs that a case is checked on. Only the problem's own are timed.
#pragma once

#include <optional>

#include "device/operations.hpp"
#include "problem/case.hpp"

namespace kassay {

enum class Family {
  own,
  small,
  unit,
  large,
  /// Long blocks of the problem's own values between zero-mean ones, for kernels that look at a few values
  /// and then take a shortcut.
  splice,
  splice_complement,
  /// A few values dwarf the rest, so that one dropped term shows in a long sum.
  sparse,
  /// Shows a missing epsilon.
  tiny,
  /// Shows an overflow.
  huge,
};

constexpr auto names_of(Family /*tag*/) {
  return names("own", "normal_0.1", "normal_1", "normal_3", "splice", "splice_complement", "sparse",
               "normal_0.01", "normal_30");
}

/// Its scale is zero for the problem's own inputs.
[[nodiscard]] Spread spread_of(Family family);

/// Whether the family draws this tensor. Constants keep their values, and so does a tensor whose declared
/// range is narrower than the family.
[[nodiscard]] bool varies(Family family, const Tensor& tensor);

/// Whether a wrong result is an error. In an extreme that no declared range includes, it is a warning.
[[nodiscard]] bool is_owed(Family family, const Case& sizes);

/// Such as "n=4096, sparse inputs", to open a finding with.
[[nodiscard]] std::string place_of(const Case& sizes, Family family);

}  // namespace kassay
