#include "analyse/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/interval.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

bool differ(double one, double other, double share) {
  return std::max(one, other) > (1 + share) * std::min(one, other);
}

std::optional<Finding> neighbours(const Evidence& /*evidence*/, const CaseEvidence& facts,
                                  const CaseResult& /*result*/) {
  const RoundCount count = count_rounds(*facts.measurement).value_or(RoundCount{});
  if (!count.shows_a_neighbour()) return std::nullopt;
  return Finding{
      "machine.neighbour", Severity::warning,
      fmt::format("{}: another process wanted the device in {} of {} rounds, of which {} were repeated",
                  facts.sizes.name, count.disturbed, count.played, count.repeated),
      std::string(neighbour_remedy)};
}

/// By the baseline's readings, which a candidate cannot forge.
std::optional<Finding> clock_drift(const Evidence& /*evidence*/, const CaseEvidence& facts,
                                   const CaseResult& result) {
  const std::vector<double> clocks = clocks_of(*facts.measurement, result.rival().arm);
  const std::ptrdiff_t third = std::ssize(clocks) / 3;
  if (third == 0) return std::nullopt;
  const double early = median({clocks.begin(), clocks.begin() + third});
  const double late = median({clocks.end() - third, clocks.end()});
  if (!differ(early, late, 0.05)) return std::nullopt;
  return Finding{
      "machine.clock_drift", Severity::warning,
      fmt::format("{}: the clock went from {:.0f} to {:.0f} MHz while it was timed", facts.sizes.name, early,
                  late),
      "the mirrored rounds keep a drift out of the speedup, but not out of the times; try --regime "
      "sustained"};
}

std::optional<Finding> clocks_differ(const Evidence& evidence, const CaseEvidence& facts,
                                     const CaseResult& result) {
  const auto own = result.candidate.clock_mhz;
  const auto other = result.rival().clock_mhz;
  if (!own || !other || !differ(*own, *other, 0.03)) return std::nullopt;
  return Finding{"machine.clocks_differ", Severity::warning,
                 fmt::format("{}: it ran at {:.0f} MHz, and {} at {:.0f} MHz", facts.sizes.name, *own,
                             evidence.arms[result.rival().arm].name, *other),
                 "a part of the speedup is owed to power draw; see whether it holds in the other --regime"};
}

std::optional<Finding> below_floor(const Evidence& evidence, const CaseEvidence& facts,
                                   const CaseResult& result) {
  constexpr double slack = 1.15;  // the clock may be higher than when the ceilings were measured
  const std::optional<Roofline>& roofline = result.roofline;
  if (!roofline || roofline->bound == Bound::launch || evidence.ceilings->were_disturbed ||
      roofline->share(result.candidate.time) < slack)
    return std::nullopt;
  const bool by_memory = roofline->bound == Bound::memory;
  return Finding{
      "timing.below_floor", Severity::warning,
      fmt::format("{}: it takes {}, but at the device's peak, {} take {}", facts.sizes.name,
                  format_time(result.candidate.time),
                  by_memory ? format_bytes(roofline->traffic_bytes) + " of traffic"
                            : fmt::format("{:.3g} flops", *facts.sizes.flops),
                  format_time(roofline->floor)),
      by_memory
          ? "that is honest if the operation reads only a part of its inputs; else look for skipped work"
          : "that is honest for an algebraic shortcut; else check the problem's flops"};
}

}  // namespace

std::vector<double> clocks_of(const Measurement& measurement, std::size_t arm) {
  std::vector<double> clocks;
  std::optional<std::size_t> turn;
  for (const Sample& sample : measurement.samples) {
    if (sample.phase != Phase::timed || sample.arm != arm || sample.turn == turn || !sample.clock_mhz)
      continue;
    turn = sample.turn;
    clocks.push_back(*sample.clock_mhz);
  }
  return clocks;
}

std::optional<RoundCount> count_rounds(const Measurement& measurement) {
  RoundCount count;
  for (const Sample& sample : measurement.samples) {
    if (sample.phase != Phase::timed || sample.round < count.played) continue;
    if (!sample.sentinel) return std::nullopt;
    ++count.played;
    count.disturbed += sample.sentinel != Sentinel::quiet ? 1 : 0;
    count.repeated += sample.sentinel == Sentinel::repeated ? 1 : 0;
  }
  return count;
}

std::vector<Finding> machine_caveats(const Evidence& evidence, const CandidateResult& candidate) {
  std::vector<Finding> findings;
  for (const auto detect : {below_floor, neighbours, clocks_differ, clock_drift}) {
    for (const CaseResult& result : candidate.cases) {
      const std::optional<Finding> finding = detect(evidence, evidence.cases[result.index], result);
      if (!finding) continue;
      findings.push_back(*finding);
      break;
    }
  }
  return findings;
}

}  // namespace kassay
