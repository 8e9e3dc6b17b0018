#pragma once

#include "measure/relay.hpp"

namespace kassay {

/// Plays the rounds that the judge times itself, until every claim of a win is borne out or refuted, within
/// half the budget. Rejects a candidate whose readings of those rounds are false. Does nothing on a GPU.
void witness(Contest& contest, const CaseEvidence& facts, Relay& relay, const TurnPlan& timed);

}  // namespace kassay
