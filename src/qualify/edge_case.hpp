#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// Checks the candidates in a generated case, on the problem's own kind of values. Throws a UsageError, with
/// the reason, if the case has no answers to check against.
void check_edge_case(Contest& contest, const Case& sizes, EdgeEvidence& facts);

}  // namespace kassay
