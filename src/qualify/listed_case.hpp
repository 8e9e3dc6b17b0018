#pragma once

#include "judge/contest.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// Checks every arm in one of the problem's own cases, on every family of inputs and with the probe, and
/// tests that check. Returns the limits that the case's timed calls are held to.
[[nodiscard]] Tolerance check_listed_case(Contest& contest, CaseEvidence& facts);

}  // namespace kassay
