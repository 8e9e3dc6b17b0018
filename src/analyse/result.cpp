#include "analyse/result.hpp"

#include <algorithm>
#include <cmath>

#include "analyse/budget.hpp"
#include "analyse/caveats.hpp"
#include "analyse/decision.hpp"
#include "analyse/machine.hpp"

namespace kassay {
namespace {

/// Call times come from a few rounds, and vary by some percent from one process to the next.
constexpr double call_time_margin = 0.10;

std::vector<std::size_t> arms_with(const Evidence& evidence, Role role) {
  std::vector<std::size_t> arms;
  for (std::size_t arm = 0; arm < evidence.arms.size(); ++arm) {
    if (evidence.arms[arm].role == role && evidence.arms[arm].qualified) arms.push_back(arm);
  }
  return arms;
}

/// Events see one stream. Work hidden on another still delays the host, so a real saving shows in the call
/// time.
bool call_time_confirms(const CaseResult& result) {
  const ArmTimes& rival = result.rival();
  return rival.call_time - result.candidate.call_time >= (rival.time - result.candidate.time) / 2;
}

/// The speedup's interval, had either arm been in its luckiest process.
Interval in_any_process(const CaseResult& result) {
  const auto at_best = [](const ArmTimes& arm) {
    return std::max(1 - arm.process_floor / std::max(arm.time, Nanos{1}), 1e-9);
  };
  Interval widened{HUGE_VAL, result.comparison.speedup.high / at_best(result.candidate)};
  for (std::size_t i = 0; i < result.baselines.size(); ++i) {
    widened.low = std::min(widened.low, result.comparison.each[i].low * at_best(result.baselines[i]));
  }
  return widened;
}

Doubt doubt_about(const CaseResult& result, const Evidence& evidence, const Timings& timings, double margin) {
  const CaseEvidence& facts = evidence.cases[result.index];
  const Verdict claim = result.comparison.verdict;
  if (claim != Verdict::faster && claim != Verdict::slower) return Doubt::none;
  if (decide(in_any_process(result), margin) != claim) return Doubt::within_process_floor;
  if (claim == Verdict::slower) return Doubt::none;
  if (facts.is_blind) return Doubt::blind_case;
  if (evidence.seed_was_known) return Doubt::known_seed;
  if (timings.pools_calls(result.candidate.arm, result.rival().arm)) return Doubt::pooled_calls;
  if (result.testimony && result.testimony->finds != Testimony::Finds::saving) return Doubt::unwitnessed;
  const bool unconfirmed = facts.measurement->plan.timer == Timer::events && !call_time_confirms(result);
  return unconfirmed ? Doubt::unconfirmed_by_call_time : Doubt::none;
}

CaseResult analyse_case(const Evidence& evidence, std::size_t index, const Timings& timings,
                        std::size_t candidate) {
  const auto rounds = std::ranges::count(timings.rounds(candidate), false, &RoundTime::was_repeated);
  CaseResult result{
      .index = index, .rounds = static_cast<std::size_t>(rounds), .candidate = timings.of(candidate)};
  if (evidence.ceilings) {
    result.roofline = roofline_of(evidence.cases[index].sizes, evidence.settings.cache,
                                  evidence.device.cache_bytes, *evidence.ceilings);
  }
  std::vector<Series> baselines;
  const std::vector<std::size_t> rivals = arms_with(evidence, Role::baseline);
  for (const std::size_t arm : rivals) {
    baselines.push_back(timings.rounds(arm));
    result.baselines.push_back(timings.of(arm));
  }
  const Criteria criteria = criteria_for(evidence.settings, evidence.cases.size(), baselines.size());
  result.comparison = compare(timings.rounds(candidate), baselines, criteria).value();
  result.testimony = testify(timings, candidate, rivals, criteria);
  result.doubt = doubt_about(result, evidence, timings, criteria.margin);
  result.verdict = result.doubt == Doubt::none ? result.comparison.verdict : Verdict::inconclusive;
  const double per_call =
      std::ranges::min(result.baselines, {}, &ArmTimes::call_time).call_time / result.candidate.call_time;
  result.per_call = decide({per_call, per_call}, call_time_margin);
  if (result.per_call == Verdict::equivalent) result.per_call = Verdict::inconclusive;
  return result;
}

void conclude(const Evidence& evidence, CandidateResult& candidate) {
  std::vector<Verdict> verdicts;
  std::vector<Speedup> speedups;
  for (const CaseResult& result : candidate.cases) {
    verdicts.push_back(result.verdict);
    speedups.push_back(result.comparison.speedup);
  }
  candidate.verdict = overall(verdicts);
  if (!evidence.unfinished_cases.empty()) candidate.verdict = Verdict::inconclusive;
  candidate.speedup = geometric_mean(speedups);
  candidate.decision = decision_for(evidence, candidate.cases);
  std::ranges::move(caveats_for(evidence, candidate), std::back_inserter(candidate.findings));
  std::ranges::move(machine_caveats(evidence, candidate), std::back_inserter(candidate.findings));
}

}  // namespace

Criteria criteria_for(const Settings& settings, std::size_t cases, std::size_t baselines) {
  return {Settings::alpha / static_cast<double>(cases * baselines), settings.margin, settings.resolution,
          settings.stop_below};
}

std::vector<CandidateResult> analyse(const Evidence& evidence) {
  std::vector<CandidateResult> candidates;
  for (std::size_t arm = 0; arm < evidence.arms.size(); ++arm) {
    const ArmEvidence& facts = evidence.arms[arm];
    if (facts.role != Role::candidate) continue;
    candidates.push_back({.arm = arm,
                          .verdict = facts.qualified ? Verdict::qualified : Verdict::rejected,
                          .findings = facts.findings});
  }
  for (std::size_t index = 0; index < evidence.cases.size(); ++index) {
    const CaseEvidence& facts = evidence.cases[index];
    if (!facts.measurement) continue;
    const Timings timings(facts, facts.measurement->plan, facts.measurement->samples);
    for (CandidateResult& candidate : candidates) {
      if (candidate.verdict == Verdict::rejected) continue;
      candidate.cases.push_back(analyse_case(evidence, index, timings, candidate.arm));
    }
  }
  for (CandidateResult& candidate : candidates) {
    // In front, since a rejected candidate's last finding is the cause.
    if (const auto dissent = dissent_of(evidence, candidate.arm))
      candidate.findings.insert(candidate.findings.begin(), *dissent);
    if (!candidate.cases.empty()) conclude(evidence, candidate);
    if (candidate.verdict == Verdict::rejected) continue;
    if (evidence.task) hold_to_budget(evidence, candidate);
    if (const auto note = nondeterminism_of(evidence, candidate.arm)) candidate.findings.push_back(*note);
  }
  return candidates;
}

}  // namespace kassay
