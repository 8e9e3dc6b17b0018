#pragma once

#include "analyse/pitfall.hpp"
#include "judge/contest.hpp"

namespace kassay {

/// Measures each on the CPU, with the naive timer and then with kassay.
[[nodiscard]] std::vector<Pitfall> demonstrate_pitfalls(const Progress& progress);

}  // namespace kassay
