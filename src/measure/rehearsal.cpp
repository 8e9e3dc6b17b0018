#include "measure/rehearsal.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "measure/schedule.hpp"
#include "qualify/screen.hpp"

namespace kassay {
namespace {

/// Far from the draws that are timed.
constexpr std::uint64_t rehearsal_draw = std::uint64_t{1} << 62U;

Timer choose_timer(Contest& contest) {
  std::optional<std::string> cause;
  if (contest.evidence.settings.timer == Timer::events) cause = "they were asked for";
  for (const Entrant* entrant : contest.roster.arms()) {
    if (!cause) cause = entrant->worker().timers().no_cupti;
  }
  if (!cause) return Timer::cupti;
  const Nanos floor = contest.roster.trusted().worker().timers().event_floor.value();
  contest.observe({"timer.events", Severity::warning,
                   fmt::format("times come from CUDA events, because {}; they include a floor of {}, and "
                               "miss streams that are not joined",
                               *cause, format_time(floor)),
                   "install CUPTI, which is a part of the CUDA toolkit, and close other profilers"});
  return Timer::events;
}

/// Work that escapes a capture is missing from the graph, so a replay must give what a plain call gives.
void capture_and_replay(Table& table, Worker& worker, const Screen& screen, std::size_t slots) {
  const Vault plain(table.device(), table.sizes(), 1);
  (void)table.play(worker, rehearsal_draw, {}, worker.setup_timeout());
  plain.seal(table.arena().results(), 0, 1);
  table.deal(rehearsal_draw + 1, slots);
  table.device().finish();
  (void)worker.ask(Capture{slots});
  (void)table.play(worker, rehearsal_draw, {.launch = Launch::graph}, worker.setup_timeout());
  if (!screen.agree(table.arena().results(), plain.results(), 1).front())
    throw ArmFailure({.observed = "its graph does not compute what a plain call does"});
}

Launch choose_launch(Contest& contest, Table& table, const Tolerance& tolerance, std::size_t slots) {
  const std::string& where = table.sizes().name;
  // Two honest results may err in opposite directions.
  const Screen screen(table.device(), table.sizes(), contest.semantics, tolerance, 2);
  for (Entrant* entrant : contest.roster.arms()) {
    try {
      capture_and_replay(table, entrant->worker(), screen, slots);
    } catch (const ArmFailure& failure) {
      contest.observe(
          {"launch.not_capturable", Severity::warning,
           fmt::format("{}: all arms use plain launches, because {} cannot be captured in a graph: {}", where,
                       entrant->facts.name, failure.what()),
           "launch on call.stream() or the current stream, and do not synchronise or allocate in the call"});
      // A failed capture leaves libraries in no known state, and some arms exit on any CUDA error.
      entrant->attempt(where, [&](Worker& worker) {
        worker.restart();
        table.arena().bind(worker);
        (void)table.play(worker, rehearsal_draw, {}, worker.setup_timeout());
      });
      return Launch::plain;
    }
  }
  return Launch::graph;
}

bool all_pass_the_gate(Contest& contest, Table& table, TurnPlan plan) {
  plan.calls = plan.group_size();
  for (Entrant* entrant : contest.roster.arms()) {
    bool passed = false;
    const bool is_in = entrant->attempt(table.sizes().name, [&](Worker& worker) {
      const Seconds timeout = worker.setup_timeout() + 2 * plan.gate_bound.value();
      passed = passes_gate([&] { return table.play(worker, rehearsal_draw, plan, timeout); });
    });
    if (passed || !is_in) continue;
    contest.observe(
        {"timer.ungated", Severity::warning,
         fmt::format(
             "{}: all arms run ungated, so their spans include the host's launch gaps, because {} waits for "
             "the device, or launches more than a stream can queue",
             table.sizes().name, entrant->facts.name),
         "remove the synchronisation, to compare device work alone"});
    return false;
  }
  return true;
}

}  // namespace

TurnPlan rehearse(Contest& contest, Table& table, const Tolerance& tolerance, TurnPlan wanted,
                  Nanos slowest_call) {
  if (table.device().info().id.kind == DeviceKind::cpu) {
    if (wanted.launch == Launch::graph) {
      contest.observe({"launch.not_capturable", Severity::warning,
                       "the CPU has no graphs, so all arms use plain calls", "leave out --launch graph"});
    }
    wanted.launch = Launch::plain;
    wanted.timer = Timer::host;
    return wanted;
  }
  wanted.timer = choose_timer(contest);
  if (wanted.launch == Launch::graph) wanted.launch = choose_launch(contest, table, tolerance, wanted.calls);
  wanted.gate_bound = gate_bound_for(slowest_call * static_cast<double>(wanted.group_size()));
  if (!all_pass_the_gate(contest, table, wanted)) wanted.gate_bound.reset();
  return wanted;
}

}  // namespace kassay
