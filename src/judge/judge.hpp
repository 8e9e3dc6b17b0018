#pragma once

#include "judge/contest.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// Compiles, qualifies and measures. No worker is left when this returns or throws.
[[nodiscard]] Evidence run_job(const Job& job, const Progress& progress);

// Its steps, for a caller that shares a contest among runs. `qualify` comes between the second and the third.
void require_files(const Job& job);
void prepare(Contest& contest, const Job& job, const Progress& progress);
void time_cases(Contest& contest, const std::vector<Tolerance>& tolerances, const Progress& progress);
/// Moves the evidence out of the contest.
[[nodiscard]] Evidence conclude(Contest& contest, const Job& job);

}  // namespace kassay
