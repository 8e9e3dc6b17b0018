#include "analyse/caveats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace kassay {
namespace {

/// An interval narrows with the square root of the time spent.
std::string what_would_decide(const Speedup& speedup, const Settings& settings, Seconds spent) {
  const double room = std::abs(std::abs(std::log(speedup.estimate)) - std::log1p(settings.margin));
  const double needed = room / 2;  // the estimate itself may still move
  const Seconds budget = spent * std::pow(speedup.resolution() / needed, 2);
  if (!(budget < std::chrono::hours(1))) {
    return "the estimate lies too near the margin for this much noise; choose another --margin, or a quieter "
           "machine";
  }
  return fmt::format("about --resolution {:.2g}% --budget {:.0f}s would decide it",
                     100 * std::min(needed, settings.resolution),
                     std::ceil(std::max(budget, settings.budget).count()));
}

Finding totals_disagree(const CaseEvidence& facts, const Comparison& comparison) {
  return {"timing.totals_disagree", Severity::warning,
          fmt::format("{}: the typical round says '{}' ({:.3f}×), but the total times give {:.3f}×",
                      facts.sizes.name, name(comparison.claim), comparison.speedup.estimate,
                      comparison.totals.estimate),
          "some calls are far slower than the rest; find them in the record's samples.csv"};
}

Finding not_witnessed(const CaseEvidence& facts, const CaseResult& result) {
  const Speedup& seen = result.testimony->speedup;
  const bool is_noise = result.testimony->finds != Testimony::Finds::smaller_saving;
  return {is_noise ? "timing.unwitnessed" : "timing.witness_disagrees",
          is_noise ? Severity::note : Severity::warning,
          fmt::format(
              "{}: its worker reads {:.3f}×, but the judge's own clock shows {:.3f}× to {:.3f}× for calls "
              "that run back to back",
              facts.sizes.name, result.comparison.speedup.estimate, seen.low, seen.high),
          is_noise
              ? "the hand-over between processes hides a saving that small: time a larger case, or for longer"
              : "look for work that is done outside the call; or else the win needs this cache state"};
}

Finding why_inconclusive(const Evidence& evidence, const CaseResult& result) {
  const CaseEvidence& facts = evidence.cases[result.index];
  const Comparison& comparison = result.comparison;
  if (comparison.claim != comparison.verdict) return totals_disagree(facts, comparison);
  if (result.doubt == Doubt::within_process_floor) {
    return {
        "timing.process_floor", Severity::note,
        fmt::format(
            "{}: it reads {:.3f}×, but the same code can differ by that much from one process to the next",
            facts.sizes.name, comparison.speedup.estimate),
        "time a larger case, or repeat the run: each has processes of its own"};
  }
  if (result.doubt == Doubt::blind_case) {
    return {"timing.unearned", Severity::warning,
            fmt::format("{}: it reads {:.3f}×, but a kernel that computes nothing would pass this case too",
                        facts.sizes.name, comparison.speedup.estimate),
            "mend the problem, as the warning about it says"};
  }
  if (result.doubt == Doubt::unwitnessed) return not_witnessed(facts, result);
  if (result.doubt == Doubt::pooled_calls) {
    return {"timing.pooled_calls", Severity::warning,
            fmt::format("{}: it reads {:.3f}×, but one call of each turn takes far longer than the rest, and "
                        "longer than the baseline's",
                        facts.sizes.name, comparison.speedup.estimate),
            "do each call's work in that call"};
  }
  if (result.doubt == Doubt::known_seed) {
    return {"timing.unearned", Severity::warning,
            fmt::format(
                "{}: it reads {:.3f}×, but with a known seed a kernel can work out its results ahead of time",
                facts.sizes.name, comparison.speedup.estimate),
            "run it again without --seed"};
  }
  if (result.doubt == Doubt::unconfirmed_by_call_time) {
    return {"timing.unconfirmed", Severity::warning,
            fmt::format("{}: events read {:.3f}×, but the call time shows no such saving", facts.sizes.name,
                        comparison.speedup.estimate),
            "join every stream to call.stream(), or time with CUPTI, which sees them all"};
  }
  return {"timing.inconclusive", Severity::note,
          fmt::format("{}: after {} rounds the interval (±{:.2g}%) still spans an edge of the {:g}% margin",
                      facts.sizes.name, result.rounds, 100 * comparison.speedup.resolution(),
                      100 * evidence.settings.margin),
          evidence.task
              ? "give the task more examples"
              : what_would_decide(comparison.speedup, evidence.settings, facts.measurement->wall_time)};
}

std::optional<Finding> call_time_disagrees(const Evidence& evidence, const CaseResult& result) {
  const bool undecided = result.per_call == Verdict::inconclusive || result.verdict == Verdict::inconclusive;
  if (undecided || result.per_call == result.verdict) return std::nullopt;
  const ArmTimes rival = std::ranges::min(result.baselines, {}, &ArmTimes::call_time);
  return Finding{
      "timing.call_time_disagrees", Severity::warning,
      fmt::format("{}: {} on the device, but {} per call ({} against {} for {})",
                  evidence.cases[result.index].sizes.name, name(result.verdict), name(result.per_call),
                  format_time(result.candidate.call_time), format_time(rival.call_time),
                  evidence.arms[rival.arm].name),
      "device time counts inside a CUDA graph or behind queued work, and call time where the host waits"};
}

std::optional<Finding> flags_differ(const Evidence& evidence, const CandidateResult& candidate) {
  const ArmEvidence& own = evidence.arms[candidate.arm];
  for (const ArmTimes& baseline : candidate.cases.front().baselines) {
    const ArmEvidence& other = evidence.arms[baseline.arm];
    if (other.flags == own.flags) continue;
    return Finding{"build.flags_differ", Severity::note,
                   fmt::format("its own flags are [{}], and those of {} are [{}]", fmt::join(own.flags, " "),
                               other.name, fmt::join(other.flags, " ")),
                   "to compare the code and not the flags, move them to the problem's [build]"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> nondeterminism_of(const Evidence& evidence, std::size_t arm) {
  for (const CaseEvidence& facts : evidence.cases) {
    if (arm >= facts.qualifications.size() || !facts.qualifications[arm] ||
        facts.qualifications[arm]->is_deterministic)
      continue;
    return Finding{"numerics.nondeterministic", Severity::note,
                   facts.sizes.name + ": two calls on the same inputs gave different bits",
                   "that is expected with atomics or random numbers; otherwise look for a race"};
  }
  return std::nullopt;
}

std::vector<Finding> caveats_for(const Evidence& evidence, const CandidateResult& candidate) {
  std::vector<Finding> findings;
  for (const CaseResult& result : candidate.cases) {
    if (result.verdict == Verdict::inconclusive) findings.push_back(why_inconclusive(evidence, result));
    if (result.verdict == Verdict::faster &&
        result.comparison.totals.estimate < 1) {  // by too few calls to be sure
      findings.push_back(totals_disagree(evidence.cases[result.index], result.comparison));
    }
    if (auto finding = call_time_disagrees(evidence, result)) findings.push_back(*finding);
  }
  if (auto finding = flags_differ(evidence, candidate)) findings.push_back(*finding);
  return findings;
}

}  // namespace kassay
