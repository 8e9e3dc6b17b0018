// From a seed to the inputs of a check: the source's values, and what the judge then does to them.
#pragma once

#include <optional>

#include "judge/input_source.hpp"

namespace kassay {

struct Dealing {
  Family family = Family::own;
  /// Of the tensors that the family draws.
  Rounding rounding;
  /// Then of every floating input, as an arm that computes in a lower precision would round them.
  std::optional<Precision> coarsened;

  bool operator==(const Dealing&) const = default;
};

/// Fills one slot for each seed.
void deal_inputs(InputSource& source, const Arena& arena, std::span<const std::uint64_t> seeds,
                 const Dealing& dealing);

}  // namespace kassay
