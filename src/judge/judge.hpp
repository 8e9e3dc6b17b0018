#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// Compiles, qualifies and measures. No worker is left when this returns or throws.
[[nodiscard]] Evidence run_job(const Job& job, const Progress& progress);

}  // namespace kassay
