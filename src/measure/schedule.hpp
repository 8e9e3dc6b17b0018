// The order and the length of turns, and how many rounds there are.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "analyse/speedup.hpp"
#include "device/device_id.hpp"
#include "device/turn.hpp"

namespace kassay {

/// A random order of 0 to arms − 1, and then its mirror: ABBA. A steady drift cancels within the round, and
/// whatever a position is worth goes to each arm equally often.
[[nodiscard]] std::vector<std::size_t> mirrored_order(std::size_t arms, std::mt19937_64& random);

/// Enough calls to spread the cost of a hand-over, and few enough for the arms to alternate often.
[[nodiscard]] std::size_t calls_per_turn(DeviceKind device, Nanos slowest_call);

/// Far longer than the host needs to enqueue this much work, and short enough to be waited out a few times.
[[nodiscard]] Nanos gate_bound_for(Nanos work);

/// Whether a gated call ever returns before its gate gives up. It gets a few tries: the host may be
/// preempted.
[[nodiscard]] bool passes_gate(const std::function<TurnReading()>& gated_call);

/// Mostly long, since a hand-over costs more than a short call, and now and then a single call.
[[nodiscard]] std::size_t turn_length(std::size_t longest, std::mt19937_64& random);

/// The rounds so far, of the arms that are still in.
struct Standings {
  std::vector<Series> baselines;
  std::vector<Series> candidates;
};

/// Plays one more round.
using PlayRound = std::function<const Standings&()>;

/// Until each arm has been steady once, or the bound has passed. Returns whether all were.
bool play_until_steady(const PlayRound& play, Seconds bound);

/// Until every candidate is settled, or the budget is spent; but always until there is an interval.
/// `watch` is told the number of rounds and the widest interval's resolution.
void play_until_settled(const PlayRound& play, const Criteria& criteria, Seconds budget,
                        const std::function<void(std::size_t, double)>& watch);

}  // namespace kassay
