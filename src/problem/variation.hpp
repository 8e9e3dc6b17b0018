// What a variation does to a native case. A Python worker makes its own views.
#pragma once

#include <optional>
#include <utility>

#include "problem/case.hpp"

namespace kassay {

/// The case as the oracle and the baselines get it, with dense tensors. Throws a UsageError if it has no
/// input that could vary so.
[[nodiscard]] Case varied(Case dense, Variation variation);

/// The case as a candidate gets it, if that has views.
[[nodiscard]] std::optional<Case> with_views(Case dense);

}  // namespace kassay
