// The awkward cases that follow from a problem's declarations. They are checked, and never timed.
#pragma once

#include <vector>

#include "problem/semantics.hpp"

namespace kassay {

enum class Duty { answer, answer_or_refuse };

constexpr auto names_of(Duty /*tag*/) { return names("answer", "answer_or_refuse"); }

/// A listed case, with other sizes or another kind of input.
struct EdgeCase {
  std::string name;
  /// The listed case's index.
  std::size_t base = 0;
  /// Those that differ from the listed case's.
  std::vector<Axis> axes;
  std::optional<Variation> variation;
  Duty duty = Duty::answer;
};

/// Each free axis gets the sizes 0 to 3, and those around each likely block size up to the largest that is
/// listed. The other free axes are small and ragged meanwhile, as all are in a variation.
[[nodiscard]] std::vector<EdgeCase> edge_cases_for(const Semantics& semantics,
                                                   const std::vector<Case>& listed);

}  // namespace kassay
