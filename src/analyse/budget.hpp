#pragma once

#include "analyse/result.hpp"

namespace kassay {

/// Holds a task's candidate to the budget for accuracy, which overrules what its speed has earned.
void hold_to_budget(const Evidence& evidence, CandidateResult& candidate);

}  // namespace kassay
