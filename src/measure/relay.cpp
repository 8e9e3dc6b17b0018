#include "measure/relay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyse/result.hpp"
#include "qualify/standard.hpp"

namespace kassay {
namespace {

/// A neighbour that stays disturbs every round, and repeating them all would never end.
bool may_repeat(std::size_t repeated, std::size_t played) { return repeated < 2 + played / 5; }

/// A leader is one turn ahead, and may have its next turn before its follower does.
constexpr std::size_t turns_in_ring = 2;

/// Far from the draws that are timed, which are dealt only once the unscored calls are over.
constexpr std::uint64_t unscored_draw = std::uint64_t{1} << 61U;

}  // namespace

Relay::Relay(Contest& contest, Table& table, Tolerance tolerance, const TurnPlan& longest, Seconds timeout,
             Placement rings)
    : contest_(&contest),
      table_(&table),
      tolerance_(std::move(tolerance)),
      screen_(table.device(), table.sizes(), contest.semantics, tolerance_, screening_factor),
      longest_(longest),
      timeout_(timeout),
      rings_(rings),
      random_(table.secret().seed("order")) {
  const Entrant* first = &contest.roster.trusted();
  if (contest.roster.arms(Role::baseline).size() > 1) last_tier_ = other_baselines;
  for (Entrant* entrant : contest.roster.arms()) {
    Lane lane{entrant, entrant == first ? trusted : other_baselines};
    if (entrant->facts.role == Role::candidate) lane.tier = candidates;
    if (lane.tier < last_tier_)
      lane.ring.emplace(table.device(), table.sizes(), turns_in_ring * longest.calls, rings);
    lanes_.push_back(std::move(lane));
  }
  start_phase(Phase::handoff);
  for (int step = candidates; step < last_tier_; ++step) {
    for (Lane& lane : lanes_) {
      if (lane.tier <= step) play_turn(lane, longest_);
    }
  }
}

std::size_t Relay::ring_bytes(const Roster& roster, const Case& sizes, std::size_t longest_turn) {
  const std::size_t leaders =
      roster.arms(Role::candidate).size() + (roster.arms(Role::baseline).size() > 1 ? 1 : 0);
  return leaders * turns_in_ring * longest_turn * sizes.result_bytes();
}

const Standings& Relay::play_round(Phase phase, const TurnPlan& plan, Seconds hold) {
  if (phase != phase_) start_phase(phase);
  for (;;) {
    const std::size_t first_sample = samples_.size();
    play_once(plan, hold);
    if (phase != Phase::timed || sense_round(first_sample) != Sentinel::repeated) return standings_;
  }
}

void Relay::play_once(const TurnPlan& plan, Seconds hold) {
  TurnPlan turn = plan;
  if (phase_ != Phase::witness)
    turn.calls = turn_length(plan.calls, random_);  // a batch has to outweigh its hand-over
  for (const std::size_t lane : mirrored_order(lanes_.size(), random_)) play_turn(lanes_[lane], turn, hold);
  ++round_;
  retire_rejected();
}

/// The sentinel never sees a time, so its choice favours no arm.
std::optional<Sentinel> Relay::sense_round(std::size_t first_sample) {
  const std::optional<bool> has_neighbour = table_->device().has_neighbour();
  if (!has_neighbour) return std::nullopt;
  Sentinel found = *has_neighbour ? Sentinel::disturbed : Sentinel::quiet;
  if (*has_neighbour && may_repeat(repeated_rounds_, round_)) {
    found = Sentinel::repeated;
    ++repeated_rounds_;
    for (const Lane& lane : lanes_) series_of(lane).back().was_repeated = true;
  }
  for (Sample& sample : std::span(samples_).subspan(first_sample)) sample.sentinel = found;
  return found;
}

std::vector<Sample> Relay::finish() {
  start_phase(Phase::handoff);
  for (int step = trusted; step <= last_tier_; ++step) {
    for (Lane& lane : lanes_) {
      if (lane.tier >= step) play_turn(lane, longest_);
    }
  }
  return std::move(samples_);
}

void Relay::start_phase(Phase phase) {
  phase_ = phase;
  round_ = 0;
  const auto count = static_cast<std::size_t>(std::ranges::count(lanes_, candidates, &Lane::tier));
  standings_ = {std::vector<Series>(lanes_.size() - count), std::vector<Series>(count)};
}

void Relay::retire_rejected() {
  for (std::size_t i = standings_.candidates.size(); i-- > 0;) {
    const auto lane = lanes_.begin() + static_cast<std::ptrdiff_t>(standings_.baselines.size() + i);
    if (lane->entrant->is_in()) continue;
    lanes_.erase(lane);
    standings_.candidates.erase(standings_.candidates.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

Series& Relay::series_of(const Lane& lane) {
  const auto index = static_cast<std::size_t>(&lane - lanes_.data());
  return lane.tier == candidates ? standings_.candidates.at(index - standings_.baselines.size())
                                 : standings_.baselines.at(index);
}

void Relay::play_turn(Lane& lane, const TurnPlan& plan, Seconds hold) {
  TurnReading reading;
  const bool played = lane.entrant->attempt(table_->sizes().name, [&](Worker& worker) {
    if (hold > Seconds{}) {
      const TurnPlan unscored{.calls = plan.calls,
                              .cache = CacheState::untouched,
                              .launch = plan.launch,
                              .memory = plan.memory,
                              .hold = hold};
      (void)table_->play(worker, unscored_draw, unscored, timeout_ + hold);
    }
    reading = table_->play(worker, lane.next_draw, plan, timeout_);
  });
  if (played) {
    for (std::size_t call = 0; call < plan.calls; ++call) {
      samples_.push_back({phase_, round_, turn_, lane.entrant->index(), lane.next_draw + call,
                          reading.times[call], reading.expired_gates > 0, reading.activities,
                          table_->turn_time(), reading.clock_mhz});
      add_sample(series_of(lane), samples_.back());
    }
    if (lane.ring) lane.ring->seal(table_->arena().results(), lane.next_draw, plan.calls);
    check_turn(lane, plan.calls);
  }
  ++turn_;
  lane.next_draw += plan.calls;
  if (lane.tier != candidates && !lane.entrant->is_in()) throw BaselineLost();
}

void Relay::check_turn(const Lane& lane, std::size_t calls) {
  Results live = table_->arena().results();
  std::optional<Vault> kept;
  for (const Lane& leader : lanes_) {
    if (leader.tier + 1 != lane.tier || !leader.entrant->is_in()) continue;
    const Results sealed = leader.ring->results(lane.next_draw);
    const std::vector<bool> passed = screen_.agree(sealed, live, calls);
    Entrant& suspect = lane.tier == trusted ? *leader.entrant : *lane.entrant;
    for (std::size_t call = 0; call < calls && suspect.is_in(); ++call) {
      if (passed[call]) continue;
      if (!kept) {  // the oracle needs the inputs dealt again, which overwrites results that are in place
        kept.emplace(table_->device(), table_->sizes(), calls, rings_).seal(live, 0, calls);
        live = kept->results();
      }
      const Results& results = lane.tier == trusted ? sealed : live;
      const Results& reference = lane.tier == trusted ? live : sealed;
      judge_again(suspect, from_call(results, call), from_call(reference, call), lane.next_draw + call);
    }
  }
}

/// Limits from one draw would fail honest kernels over thousands, so a miss gets limits for its own inputs.
void Relay::judge_again(Entrant& entrant, const Results& results, const Results& reference,
                        std::uint64_t draw) {
  table_->deal(draw, 1);
  Standard standard(contest_->oracle.get(), table_->arena(), contest_->semantics,
                    table_->secret().seed("jitter", draw));
  if (const auto& failure = standard.oracle_failure()) {
    contest_->oracle->excuse(table_->sizes(), *failure);
    contest_->observe(oracle_fallback(table_->sizes(), *failure));
  }
  const std::string where = fmt::format("{}, timed call {}", table_->sizes().name, draw + 1);
  // Rounding can exceed the plausible limits by chance too; the baseline is at fault only if the other arm
  // passes them.
  if (const auto doubt = standard.distrust(reference);
      doubt && !lanes_.front().entrant->is_reference && !standard.distrust(results)) {
    lanes_.front().entrant->attempt(where, [&](Worker& /*worker*/) { throw ArmFailure(*doubt); });
    throw BaselineLost();
  }
  standard.calibrate(reference);
  standard.cover(tolerance_);
  entrant.attempt(where, [&](Worker& /*worker*/) { standard.check(results); });
}

}  // namespace kassay
