#include "measure/witnessing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "analyse/result.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

bool reads_faster(const Timings& timings, std::size_t candidate, const std::vector<std::size_t>& baselines,
                  const Criteria& criteria) {
  std::vector<Series> rivals;
  for (const std::size_t baseline : baselines) rivals.push_back(timings.rounds(baseline));
  return compare(timings.rounds(candidate), rivals, criteria).value().verdict == Verdict::faster;
}

void reject_liars(Contest& contest, const Case& sizes, const Timings& timings) {
  for (Entrant* candidate : contest.roster.arms(Role::candidate)) {
    const auto batch = contradicted_reading(timings, candidate->index(), contest.roster.trusted().index(),
                                            std::thread::hardware_concurrency());
    if (!batch) continue;
    candidate->attempt(sizes.name, [&](Worker& /*worker*/) {
      throw ArmFailure(
          {"timing.contradicted", Severity::error,
           fmt::format("its worker reads less time than passes on the judge's clock, in every "
                       "batch; at best {} for a batch that took {}",
                       format_time(batch->claimed), format_time(batch->witnessed)),
           "finish all work before the call returns, and leave the worker's clock and replies alone"});
    });
  }
}

}  // namespace

void witness(Contest& contest, const CaseEvidence& facts, Relay& relay, const TurnPlan& timed) {
  if (contest.device->info().id.kind != DeviceKind::cpu) return;
  const Settings& settings = contest.evidence.settings;
  std::vector<std::size_t> baselines;
  for (const Entrant* baseline : contest.roster.arms(Role::baseline)) baselines.push_back(baseline->index());
  const Criteria criteria = criteria_for(settings, contest.evidence.cases.size(), baselines.size());
  TurnPlan batches = timed;
  batches.cache = CacheState::untouched;

  // Holding the clocks takes as long again as the timed rounds did, which only a win is worth.
  const Timings claims(facts, timed, relay.samples());
  const auto claims_a_win = [&](const Entrant* candidate) {
    return reads_faster(claims, candidate->index(), baselines, criteria);
  };
  const Seconds hold =
      std::ranges::any_of(contest.roster.arms(Role::candidate), claims_a_win) ? settings.hold() : Seconds{};

  const Stopwatch clock;
  for (std::size_t rounds = 1, next_look = minimum_rounds(criteria.alpha);; ++rounds) {
    if (contest.roster.arms(Role::candidate).empty()) return;
    (void)relay.play_round(Phase::witness, batches, hold);
    if (rounds < next_look) continue;
    next_look = rounds + 1 + rounds / 8;  // a look reads every sample
    const Timings timings(facts, timed, relay.samples());
    const auto awaits = [&](const Entrant* candidate) {
      return reads_faster(timings, candidate->index(), baselines, criteria) &&
             testify(timings, candidate->index(), baselines, criteria).value().finds ==
                 Testimony::Finds::too_noisy;
    };
    // At the least number of rounds, one disturbed round would withhold a win.
    const bool may_go_on =
        clock.elapsed() < settings.budget / 2 || rounds < 4 * minimum_rounds(criteria.alpha);
    if (may_go_on && std::ranges::any_of(contest.roster.arms(Role::candidate), awaits)) continue;
    return reject_liars(contest, facts.sizes, timings);
  }
}

}  // namespace kassay
