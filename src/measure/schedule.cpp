#include "measure/schedule.hpp"

#include <algorithm>
#include <numeric>

namespace kassay {

std::vector<std::size_t> mirrored_order(std::size_t arms, std::mt19937_64& random) {
  std::vector<std::size_t> order(arms);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  for (std::size_t i = arms; i-- > 0;) order.push_back(order[i]);
  return order;
}

std::size_t calls_per_turn(DeviceKind device, Nanos slowest_call) {
  // A GPU's hand-over costs more, and its call times need a host that has been awake for a few calls.
  const std::chrono::milliseconds turn(device == DeviceKind::cuda ? 12 : 2);
  return static_cast<std::size_t>(std::clamp(turn / slowest_call, 1.0, 8.0));
}

Nanos gate_bound_for(Nanos work) { return std::chrono::milliseconds(25) + 4 * work; }

bool passes_gate(const std::function<TurnReading()>& gated_call) {
  for (int tries = 3; tries > 0; --tries) {
    if (gated_call().expired_gates == 0) return true;
  }
  return false;
}

std::size_t turn_length(std::size_t longest, std::mt19937_64& random) {
  if (std::bernoulli_distribution(0.125)(random)) return 1;
  return std::uniform_int_distribution(longest / 2 + 1, longest)(random);
}

bool play_until_steady(const PlayRound& play, Seconds bound) {
  std::vector<bool> steady;
  for (const Stopwatch watch; watch.elapsed() < bound;) {
    const Standings& standings = play();
    std::vector<Series> all = standings.baselines;
    all.insert(all.end(), standings.candidates.begin(), standings.candidates.end());
    if (steady.size() != all.size()) steady.assign(all.size(), false);
    for (std::size_t i = 0; i < all.size(); ++i) steady[i] = steady[i] || is_steady(all[i]);
    if (standings.candidates.empty() || std::ranges::count(steady, false) == 0) return true;
  }
  return false;
}

void play_until_settled(const PlayRound& play, const Criteria& criteria, Seconds budget,
                        const std::function<void(std::size_t, double)>& watch) {
  const Stopwatch clock;
  for (std::size_t rounds = 1, next_look = minimum_rounds(criteria.alpha);; ++rounds) {
    const Standings& standings = play();
    if (standings.candidates.empty()) return;
    if (rounds >= minimum_rounds(criteria.alpha) && clock.elapsed() >= budget) return;
    if (rounds < next_look) continue;
    next_look = rounds + 1 + rounds / 32;  // a look costs time in proportion to the rounds
    bool settled = true;
    double widest = 0;
    for (const Series& candidate : standings.candidates) {
      const Comparison comparison = compare(candidate, standings.baselines, criteria).value();
      settled = settled && comparison.settled;
      widest = std::max(widest, comparison.speedup.resolution());
    }
    watch(rounds, widest);
    if (settled) return;
  }
}

}  // namespace kassay
