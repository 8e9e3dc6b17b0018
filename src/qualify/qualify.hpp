#pragma once

#include "judge/contest.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// Checks every arm against the oracle in one case, and returns the limits that its timed calls are held to.
/// No candidate has any part in those limits.
[[nodiscard]] Tolerance qualify(Contest& contest, CaseEvidence& facts);

}  // namespace kassay
