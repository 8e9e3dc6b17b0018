#pragma once

#include <vector>

#include "judge/contest.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// Checks every arm in the listed cases and in those that the problem's declarations call for, or in the one
/// that the job names. Returns, for each listed case, the limits that its timed calls are held to.
[[nodiscard]] std::vector<Tolerance> qualify(Contest& contest, const Job& job, const Progress& progress);

}  // namespace kassay
