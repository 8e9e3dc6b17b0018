// Warnings about a problem whose inputs or limits let too much pass.
#pragma once

#include "qualify/examiner.hpp"

namespace kassay {

/// Arms are compared on inputs that are made again for each, and a result can be cached unless they change.
void check_freshness(Examiner& examiner, CaseEvidence& facts);

/// `tolerance` is for the problem's own inputs.
void check_limits(Examiner& examiner, CaseEvidence& facts, const Tolerance& tolerance);

}  // namespace kassay
