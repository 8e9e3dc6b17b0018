// Unscored calls that find the conditions which all arms can be timed under. Each fallback is recorded.
#pragma once

#include "judge/contest.hpp"
#include "judge/table.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// Returns `wanted` with its timer, launch and gate settled. `slowest_call` is by the host's clock.
[[nodiscard]] TurnPlan rehearse(Contest& contest, Table& table, const Tolerance& tolerance, TurnPlan wanted,
                                Nanos slowest_call);

}  // namespace kassay
