#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// Runs the candidates' sanitized builds in this case, if the contest has any. A report rejects the
/// candidate.
void check_sanitized(Contest& contest, const Case& sizes);

}  // namespace kassay
