#pragma once

#include "judge/contest.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// Times every arm that qualified, in one case, checking each call against `tolerance`.
[[nodiscard]] Measurement measure(Contest& contest, const CaseEvidence& facts, const Tolerance& tolerance,
                                  const Progress& progress);

}  // namespace kassay
