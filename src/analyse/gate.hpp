#pragma once

#include "analyse/result.hpp"

namespace kassay {

enum class GateOutcome { passed, failed, undecided };

constexpr auto names_of(GateOutcome /*tag*/) { return names("passed", "failed", "undecided"); }

/// It passes if no case can be slower by more than the margin. A case need not be shown faster or equivalent.
[[nodiscard]] GateOutcome gate_outcome(const Evidence& evidence, const CandidateResult& head);

}  // namespace kassay
