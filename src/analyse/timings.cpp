#include "analyse/timings.hpp"

#include <algorithm>

namespace kassay {
namespace {

/// Identical code reads differently in another process, for that process's whole life, so no number of rounds
/// averages it out. On a GPU it is a few nanoseconds for a call and about 0.2 µs for each gap between two
/// kernels; on the CPU, a few cache misses. docs/figures.md has the measurements.
Nanos process_floor(const Sample& sample, const TurnPlan& plan) {
  if (plan.timer == Timer::host) return Nanos(plan.cache == CacheState::hot ? 0 : 500);
  constexpr Nanos per_call{20};
  constexpr Nanos per_gap{250};
  const std::size_t activities = sample.activities.value_or(2);  // events cannot count them
  if (activities == 0) return {};
  return per_call + per_gap * static_cast<double>(activities - 1);
}

/// A Python arm's parameters and workspaces stay where its own allocator put them, as a CPU arm's code stays
/// where it was loaded. That moves the time by about this share.
constexpr double own_memory_floor = 0.01;

}  // namespace

void add_sample(Series& series, const Sample& sample) {
  if (series.size() <= sample.round) series.resize(sample.round + 1);
  series[sample.round].total += sample.time;
  ++series[sample.round].calls;
  series[sample.round].was_repeated = sample.sentinel == Sentinel::repeated;
}

Timings::Timings(const CaseEvidence& facts, const TurnPlan& plan, std::span<const Sample> samples)
    : arms_(facts.qualifications.size()) {
  for (std::size_t arm = 0; arm < arms_.size(); ++arm) {
    const auto& seen = facts.qualifications[arm];
    arms_[arm].has_own_memory = plan.timer == Timer::host || (seen && seen->peak_bytes > 0U);
  }
  const Sample* previous = nullptr;
  for (const Sample& sample : samples) {
    Arm& arm = arms_.at(sample.arm);
    const bool opens_turn = previous == nullptr || previous->turn != sample.turn ||
                            previous->arm != sample.arm || previous->phase != sample.phase;
    previous = &sample;
    if (sample.phase == Phase::timed) {
      add_sample(arm.timed, sample);
      arm.floor = std::max(arm.floor, process_floor(sample, plan));
      if (opens_turn && sample.clock_mhz) arm.clocks.push_back(*sample.clock_mhz);
      Turn& turn = opens_turn ? arm.turns.emplace_back() : arm.turns.back();
      turn = {{turn.calls.total + sample.time, turn.calls.calls + 1}, std::max(turn.slowest, sample.time)};
    } else if (sample.phase == Phase::witness) {
      Batch& batch = opens_turn ? arm.batches.emplace_back() : arm.batches.back();
      batch = {sample.turn_time, batch.claimed + sample.time, batch.calls + 1};
    } else if (sample.phase == Phase::call_time) {
      arm.call_time.push_back(
          {sample.time, 1});  // call by call: a turn's first meets a host that has just woken up
    }
  }
  for (Arm& arm : arms_) {
    if (plan.timer == Timer::host) arm.call_time = arm.timed;
  }
}

ArmTimes Timings::of(std::size_t arm) const {
  const Arm& own = arms_.at(arm);
  const Nanos time = typical_time(own.timed);
  return {arm, time, typical_time(own.call_time),
          own.floor + time * (own.has_own_memory ? own_memory_floor : 0),
          own.clocks.empty() ? std::nullopt : std::optional(median(own.clocks))};
}

bool Timings::pools_calls(std::size_t arm, std::size_t rival) const {
  constexpr double uneven = 1.5;  // doing two calls' work at once gives 2
  std::size_t long_turns = 0;
  std::size_t pooled = 0;
  for (std::size_t i = 0; i < arms_.at(arm).turns.size(); ++i) {
    const Turn& own = arms_[arm].turns[i];
    if (own.calls.calls == 1) continue;
    ++long_turns;
    if (own.slowest > uneven * own.calls.mean() && own.slowest > arms_.at(rival).turns.at(i).slowest)
      ++pooled;
  }
  return 3 * pooled > 2 * long_turns;
}

}  // namespace kassay
