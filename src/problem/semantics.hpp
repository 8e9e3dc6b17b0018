// What a problem declares beyond its tensors and cases. docs/checking.md is the reference.
#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "problem/case.hpp"

namespace kassay {

/// Takes the place of the derived limits for an output.
struct Override {
  enum class Bound { derived, absolute_and_relative, ulps, bitwise, custom };
  enum class Unit { element, row };

  Bound bound = Bound::derived;
  double atol = 0;
  double rtol = 0;
  double ulps = 0;
  /// The share of the units that must be within the bound.
  double quantile = 1;
  Unit unit = Unit::row;
};

/// An axis that may have other sizes than the listed ones.
struct FreeAxis {
  std::string name;
  std::int64_t least = 0;
};

struct Semantics {
  std::optional<Precision> precision;
  /// Of a Python problem's floating inputs. A native problem gives each input a range instead.
  std::optional<Range> domain;
  std::vector<FreeAxis> any_size;
  std::vector<Variation> supported;
  std::vector<Variation> unsupported;
  /// By the output's name; the empty name stands for all the others.
  std::map<std::string, Override> overrides;
  /// Whether the problem has code of its own that judges results, or that blanks the parts that do not count.
  bool has_check = false;
  bool has_mask = false;

  [[nodiscard]] std::optional<Override> override_for(const Tensor& output) const;

  /// Throws a UsageError unless every name is one of the cases' axes or outputs, and the rest fits them too.
  void require_fit(const std::vector<Case>& cases) const;
};

/// From the TOML text that a Python problem's declarations were written to. Throws a UsageError.
[[nodiscard]] Semantics parse_semantics(const std::string& text);

}  // namespace kassay
