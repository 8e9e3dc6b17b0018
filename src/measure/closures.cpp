#include "measure/closures.hpp"

#include <algorithm>

#include "analyse/result.hpp"
#include "base/errors.hpp"

namespace kassay {

ClosureBench::ClosureBench(DeviceId device, CacheState cache, std::vector<Arm*> arms)
    : device_(open_device(device)), runner_(open_runner(device)), arms_(std::move(arms)) {
  if (cache != CacheState::cold && cache != CacheState::hot)
    throw UsageError("a closure has no buffers to rotate; use the cache state cold or hot");
  workspace_.layout =
      Layout({}, max_calls_per_turn, cache == CacheState::cold ? device_->info().sweep_bytes() : 0);
  buffer_ = device_->allocate(workspace_.layout.total_bytes(), Placement::sealed);
  workspace_.base = buffer_->data();

  Nanos slowest_call{1};
  for (Arm* arm : arms_)
    slowest_call = std::max(slowest_call, runner_->run(*arm, workspace_, {.calls = 2}).times.back());
  plan_ = {.calls = calls_per_turn(device.kind, slowest_call), .cache = cache};
  if (device.kind == DeviceKind::cpu) return;
  const auto no_cupti = runner_->timers().no_cupti;
  plan_.timer = no_cupti ? Timer::events : Timer::cupti;
  if (no_cupti)
    caveats_.push_back("times come from CUDA events, which have a floor and see one stream, because " +
                       *no_cupti);
  choose_gate(slowest_call);
}

void ClosureBench::choose_gate(Nanos slowest_call) {
  plan_.gate_bound = gate_bound_for(slowest_call);
  TurnPlan single = plan_;
  single.calls = 1;
  const auto passes = [&](Arm* arm) {
    return passes_gate([&] { return runner_->run(*arm, workspace_, single); });
  };
  if (std::ranges::all_of(arms_, passes)) return;
  plan_.gate_bound.reset();
  caveats_.emplace_back("a closure waits for the device, so the times include the host's launch gaps");
}

std::vector<Nanos> ClosureBench::time(Seconds duration) {
  constexpr std::size_t least_calls = 3;
  std::vector<Nanos> times;
  for (const Stopwatch watch; times.size() < least_calls || watch.elapsed() < duration;) {
    std::ranges::copy(runner_->run(*arms_.front(), workspace_, plan_).times, std::back_inserter(times));
  }
  return times;
}

ClosureBench::Paired ClosureBench::compare_pair(const Settings& settings) {
  std::mt19937_64 random(std::random_device{}());
  Standings standings{{Series{}}, {Series{}}};
  Series& candidate = standings.candidates.front();
  Series& baseline = standings.baselines.front();
  const auto play = [&]() -> const Standings& {
    const std::size_t round = candidate.size();
    TurnPlan turn = plan_;
    turn.calls = turn_length(plan_.calls, random);
    for (const std::size_t arm : mirrored_order(2, random)) {
      for (const Nanos time : runner_->run(*arms_.at(arm), workspace_, turn).times) {
        add_sample(arm == 0 ? candidate : baseline, {.round = round, .time = time});
      }
    }
    return standings;
  };
  play_until_steady(play, settings.warm_up_bound());
  candidate.clear();
  baseline.clear();
  const Criteria criteria = criteria_for(settings, 1, 1);
  play_until_settled(play, criteria, settings.budget, [](std::size_t /*rounds*/, double /*resolution*/) {});
  return {compare(candidate, standings.baselines, criteria).value(), typical_time(candidate),
          typical_time(baseline), candidate.size()};
}

}  // namespace kassay
