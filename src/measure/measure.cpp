#include "measure/measure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyse/result.hpp"
#include "measure/rehearsal.hpp"
#include "measure/stored_ceilings.hpp"
#include "measure/witnessing.hpp"

namespace kassay {
namespace {

using std::chrono::milliseconds;

/// What the arms needed when they qualified.
struct Needs {
  Nanos slowest_call{1};
  std::size_t largest_peak = 0;
  std::size_t total_peak = 0;
};

Needs needs_of(const Roster& roster, const CaseEvidence& facts) {
  Needs needs;
  for (const Entrant* entrant : roster.arms()) {
    const Qualification& seen = facts.qualifications[entrant->index()].value();
    needs.slowest_call = std::max(needs.slowest_call, seen.later_call);
    needs.largest_peak = std::max(needs.largest_peak, seen.peak_bytes.value_or(0));
    needs.total_peak += seen.peak_bytes.value_or(0);
  }
  return needs;
}

/// Enough calls to spread the cost of a hand-over, or to rotate through twice the cache; within time and
/// memory.
std::size_t longest_turn(const Contest& contest, const Case& sizes, Nanos slowest_call) {
  const std::size_t slot_bytes = Layout(sizes, 1, 0).slot_bytes;
  std::size_t calls = calls_per_turn(contest.device->info().id.kind, slowest_call);
  if (contest.evidence.settings.cache == CacheState::rotating) {
    calls = std::max<std::size_t>(2, std::min(contest.device->info().sweep_bytes() / slot_bytes + 1,
                                              static_cast<std::size_t>(milliseconds(20) / slowest_call)));
  }
  const std::size_t room =
      contest.device->free_bytes() / 8 / (slot_bytes + Relay::ring_bytes(contest.roster, sizes, 1));
  return std::clamp<std::size_t>(std::min(calls, room), 1, max_calls_per_turn);
}

void observe_expired_gates(Contest& contest, const Case& sizes, const std::vector<Sample>& samples) {
  for (const Entrant* entrant : contest.roster.arms()) {
    std::size_t calls = 0;
    std::size_t expired = 0;
    for (const Sample& sample : samples) {
      if (sample.phase != Phase::timed || sample.arm != entrant->index()) continue;
      ++calls;
      expired += sample.gate_expired ? 1 : 0;
    }
    if (expired * 10 <= calls) continue;
    contest.observe({"timer.gate_expired", Severity::warning,
                     fmt::format("{}: {} of the {} calls of {} were in turns that outlasted the gate, and "
                                 "may include launch gaps",
                                 sizes.name, expired, calls, entrant->facts.name),
                     "look for an occasional synchronisation in the arm, or a busy host"});
  }
}

void play_phases(Contest& contest, Relay& relay, const TurnPlan& plan, Nanos slowest_call, const Case& sizes,
                 const Progress& progress) {
  const Settings& settings = contest.evidence.settings;
  const std::size_t cases = contest.evidence.cases.size();
  const std::string title = fmt::format("timing {} ({} of {})", sizes.name, sizes.index + 1, cases);
  progress(title);
  std::size_t warm_up_rounds = 0;
  const auto warm_up = [&]() -> const Standings& {
    ++warm_up_rounds;
    return relay.play_round(Phase::warm_up, plan);
  };
  if (!play_until_steady(warm_up, settings.warm_up_bound()) && warm_up_rounds >= 8) {
    contest.observe({"timing.not_steady", Severity::note,
                     sizes.name + ": an arm was still getting quicker when the warm-up ended",
                     "raise --budget, a fifth of which bounds the warm-up"});
  }
  play_until_settled(
      [&]() -> const Standings& { return relay.play_round(Phase::timed, plan, settings.hold()); },
      criteria_for(settings, cases, contest.roster.arms(Role::baseline).size()), settings.budget,
      [&](std::size_t rounds, double resolution) {
        progress(fmt::format("{}: {} rounds, ±{:.2f}%", title, rounds, 100 * resolution));
      });
  if (plan.timer == Timer::host) return;

  TurnPlan by_host = plan;
  by_host.timer = Timer::host;
  by_host.gate_bound.reset();
  // The host's share of a long call is small, and a few rounds show it.
  const int rounds = slowest_call < milliseconds(1) ? 5 : 2;
  for (int round = 0; round < rounds; ++round) (void)relay.play_round(Phase::call_time, by_host);
}

Measurement measure_at(Contest& contest, const CaseEvidence& facts, Table& table, const Needs& needs,
                       const Tolerance& tolerance, const Progress& progress) {
  const Settings& settings = contest.evidence.settings;
  const Case& sizes = table.sizes();
  TurnPlan plan{
      .calls = table.arena().workspace().layout.slots, .cache = settings.cache, .launch = settings.launch};

  // The arms come first: the judge's rings move to the host before an arm runs short, and arms that cannot
  // all keep their allocators' caches give them back after each turn.
  const std::size_t free = contest.device->free_bytes();
  const std::size_t rings = Relay::ring_bytes(contest.roster, sizes, plan.calls);
  const bool spill = rings + 2 * std::max(needs.largest_peak, sizes.bytes() - sizes.result_bytes()) > free;
  if ((spill ? 0 : rings) + 2 * plan.group_size() * needs.total_peak + sizes.bytes() > free)
    plan.memory = Memory::release;

  plan = rehearse(contest, table, tolerance, plan, needs.slowest_call);
  const Seconds timeout =
      settings.timeout +
      (2 * needs.slowest_call + plan.gate_bound.value_or(Nanos{})) * static_cast<double>(plan.calls) +
      Seconds(1);
  Relay relay(contest, table, tolerance, plan, timeout, spill ? Placement::spilled : Placement::sealed);
  play_phases(contest, relay, plan, needs.slowest_call, sizes, progress);
  witness(contest, facts, relay, plan);
  Measurement measurement{plan, relay.finish()};
  observe_expired_gates(contest, sizes, measurement.samples);
  return measurement;
}

}  // namespace

Measurement measure(Contest& contest, const CaseEvidence& facts, const Tolerance& tolerance,
                    const Progress& progress) {
  if (!contest.evidence.ceilings) contest.evidence.ceilings = ceilings_of(*contest.device);
  const Stopwatch watch;
  // Each attempt has one baseline fewer than the last, and draws of its own.
  for (std::uint64_t attempt = 0;; ++attempt) {
    const Needs needs = needs_of(contest.roster, facts);
    const std::size_t slots = longest_turn(contest, facts.sizes, needs.slowest_call);
    const std::size_t sweep =
        contest.evidence.settings.cache == CacheState::hot ? 0 : contest.device->info().sweep_bytes();
    Table table(Arena(*contest.device, facts.sizes, slots, sweep), contest, contest.roster.arms(),
                contest.secret.child("measure", facts.sizes.index).child("attempt", attempt),
                Purpose::timing);
    std::optional<Measurement> measurement;
    try {
      measurement = measure_at(contest, facts, table, needs, tolerance, progress);
    } catch (const BaselineLost&) {
      progress("a baseline was dropped; starting this case again");
    }
    table.leave();
    (void)contest.roster.trusted();
    if (!measurement) continue;
    measurement->wall_time = watch.elapsed();
    return std::move(*measurement);
  }
}

}  // namespace kassay
