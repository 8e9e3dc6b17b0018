// A second opinion: the pass rule of the problem's own format, run by the trusted input source.
#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// Has the rule judge one call of each candidate in each case, once kassay's checks are over. A candidate
/// that those rejected for its values gets a fresh worker for that, and stays rejected.
void apply_foreign_rule(Contest& contest, const std::vector<Entrant*>& candidates, const Progress& progress);

}  // namespace kassay
