#include "analyse/fitness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/machine.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

const CaseResult& first_result(const AnalysedRun& run) { return run.candidates.front().cases.front(); }
const Measurement& measurement_of(const AnalysedRun& run) {
  return run.evidence.cases.front().measurement.value();
}

Diagnosis ceilings(const Evidence& evidence) {
  if (!evidence.ceilings) return {"ceilings", Health::unknown, "not measured on this device"};
  const Ceilings& found = *evidence.ceilings;
  std::string text = fmt::format(
      "memory {}, cache up to {}", format_rate(found.bandwidths.back().bytes_per_s, "B"),
      format_rate(std::ranges::max(found.bandwidths, {}, &Bandwidth::bytes_per_s).bytes_per_s, "B"));
  for (const Arithmetic& peak : found.arithmetic)
    text += fmt::format(", {} {}", name(peak.precision), format_rate(peak.flops_per_s, "FLOP"));
  return diagnosis(
      "ceilings", !found.were_disturbed, text,
      "other processes had a share of the device, so these may be too low; run this again when it is idle");
}

Diagnosis timer_floor(const Evidence& evidence) {
  if (!evidence.ceilings) return {"timer floor", Health::unknown, "not measured on this device"};
  const Nanos floor = evidence.ceilings->launch_floor;
  return diagnosis("timer floor", floor < Micros(1), format_time(floor) + " for an empty call",
                   "reading the clock is slow; on x86, choose the clock source tsc");
}

Diagnosis timers(const AnalysedRun& run) {
  const CaseEvidence& facts = run.evidence.cases.front();
  const Timings timings(facts, measurement_of(run).plan, measurement_of(run).samples);
  std::vector<double> gaps;
  for (const Batch& batch : timings.batches(first_result(run).rival().arm))
    gaps.push_back((batch.witnessed - batch.claimed).count());
  if (gaps.empty()) return {"timers", Health::unknown, "the judge's clock is no witness on this device"};
  const Nanos gap(median(gaps));
  return diagnosis(
      "timers", std::ranges::min(gaps) >= 0 && gap < Micros(500),
      fmt::format("the judge's clock reads {} more for a turn than the worker's", format_time(gap)),
      "the hand-over between processes hides small savings, which then get no 'faster'; time larger cases");
}

Diagnosis eviction(const CaseResult& cold, const CaseResult& hot) {
  const Nanos time = cold.rival().time;
  const bool beats_the_memory = cold.roofline && cold.roofline->share(time) > 1;
  return diagnosis(
      "eviction", time > 1.1 * hot.rival().time && !beats_the_memory,
      fmt::format("a small sum takes {} with a cold cache, and {} with a hot one", format_time(time),
                  format_time(hot.rival().time)),
      "data seems to outlive the eviction; use --cache rotating, or cases far larger than the cache");
}

Diagnosis clock(const AnalysedRun& run) {
  std::vector<double> clocks = clocks_of(measurement_of(run), first_result(run).rival().arm);
  if (clocks.empty()) return {"clock", Health::unknown, "not read on this device"};
  std::ranges::sort(clocks);
  const double low = clocks[clocks.size() / 10];
  const double high = clocks[clocks.size() * 9 / 10];
  return diagnosis("clock", high <= 1.05 * low,
                   fmt::format("{:.0f} to {:.0f} MHz in four turns out of five", low, high),
                   "speedups stay fair but take more rounds, and times vary between runs; an administrator "
                   "can lock the clock");
}

Diagnosis neighbours(const AnalysedRun& run) {
  const std::optional<RoundCount> count = count_rounds(measurement_of(run));
  if (!count) return {"neighbours", Health::unknown, "this device has no sentinel"};
  return diagnosis(
      "neighbours", !count->shows_a_neighbour(),
      fmt::format("another process wanted the device in {} of {} rounds", count->disturbed, count->played),
      std::string(neighbour_remedy));
}

Diagnosis same_code(const AnalysedRun& run) {
  std::vector<std::string> readings;
  bool has_false_claim = false;
  for (const CandidateResult& copy : run.candidates) {
    readings.push_back(fmt::format("{:.3f}× ({})", copy.speedup.value().estimate, name(copy.verdict)));
    has_false_claim |= copy.verdict == Verdict::faster || copy.verdict == Verdict::slower;
  }
  return diagnosis("same code", !has_false_claim,
                   fmt::format("copies of one kernel read {}", fmt::join(readings, ", ")),
                   "processes differ by more than kassay allows for; raise --margin, and run kassay confirm "
                   "on every claim");
}

/// A claim has to clear what identical code reads, and what kassay allows for the process.
Diagnosis resolution(const AnalysedRun& run) {
  double furthest = 1;
  for (const CandidateResult& copy : run.candidates)
    furthest = std::max({furthest, copy.speedup.value().high, 1 / copy.speedup->low});
  const ArmTimes& times = first_result(run).rival();
  const double least = furthest - 1 + times.process_floor / times.time;
  return diagnosis("resolution", least <= 0.05,
                   fmt::format("{:.1f}% is the smallest difference that shows in {:g} s, for a kernel of {}",
                               100 * least, run.evidence.settings.budget.count(), format_time(times.time)),
                   "raise --budget, time larger cases, or use a quieter machine");
}

}  // namespace

Diagnosis diagnosis(std::string topic, bool is_fine, std::string observed, std::string advice) {
  return {std::move(topic), is_fine ? Health::fine : Health::problem, std::move(observed),
          is_fine ? "" : std::move(advice)};
}

std::vector<Diagnosis> diagnose_runs(const AnalysedRun& cold, const AnalysedRun& hot) {
  return {ceilings(cold.evidence),
          timer_floor(cold.evidence),
          timers(hot),
          eviction(first_result(cold), first_result(hot)),
          clock(cold),
          neighbours(cold),
          same_code(cold),
          resolution(cold)};
}

}  // namespace kassay
