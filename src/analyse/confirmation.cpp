#include "analyse/confirmation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kassay {
namespace {

/// The process floor is what repeating takes the place of. Every other doubt about a win still counts.
bool may_win(const AnalysedRun& run, const CaseResult& result) {
  const bool is_witnessed = !result.testimony || result.testimony->finds == Testimony::Finds::saving;
  return is_witnessed && !run.evidence.cases[result.index].is_blind &&
         result.comparison.claim == result.comparison.verdict &&
         (result.doubt == Doubt::none || result.doubt == Doubt::within_process_floor);
}

CaseConfirmation confirm_case(std::span<const AnalysedRun> runs, std::size_t candidate, std::size_t index) {
  CaseConfirmation found{.name = runs.front().evidence.cases[index].sizes.name};
  std::vector<double> speedups;
  std::size_t wins = 0;
  std::size_t losses_per_call = 0;
  for (const AnalysedRun& run : runs) {
    const CaseResult& result = run.candidates[candidate].cases.at(index);
    if (!run.condition.empty()) {
      found.elsewhere.emplace_back(run.condition, result.verdict);
      continue;
    }
    speedups.push_back(result.comparison.speedup.estimate);
    wins += may_win(run, result) ? 1 : 0;
    losses_per_call += result.per_call == Verdict::slower ? 1 : 0;
  }
  found.speedup = across_runs(speedups);
  found.verdict = decide(found.speedup.interval(), runs.front().evidence.settings.margin);
  if (found.verdict == Verdict::faster && 2 * wins <= speedups.size()) found.verdict = Verdict::inconclusive;
  found.is_slower_per_call = found.verdict != Verdict::slower && 2 * losses_per_call > speedups.size();
  return found;
}

std::string scope_of(const CaseConfirmation& found) {
  std::vector<std::string> exceptions;
  for (const auto& [condition, verdict] : found.elsewhere) {
    if (verdict != found.verdict) exceptions.push_back(fmt::format("{} {}", name(verdict), condition));
  }
  if (found.is_slower_per_call) exceptions.emplace_back("slower per call");
  if (exceptions.empty()) return fmt::format("{} in all conditions", name(found.verdict));
  return fmt::format("{} as recorded, but {}", name(found.verdict), fmt::join(exceptions, ", and "));
}

/// A kernel may need what one chip alone has. But one that gives a wrong answer anywhere is wrong.
bool may_be_the_device(const Finding& cause) {
  return cause.code.starts_with("run.") || cause.code == "compile.failed" || cause.code == "load.failed";
}

/// Returns the visits in which it was timed. A finding stands for each of the others.
std::vector<Visit> sift(std::span<const Visit> visits, std::size_t candidate,
                        std::vector<Finding>& findings) {
  std::vector<Visit> timed;
  for (const Visit& visit : visits) {
    if (visit.candidate != candidate) continue;
    if (visit.result && visit.result->verdict != Verdict::rejected) {
      timed.push_back(visit);
      continue;
    }
    Finding cause = visit.result ? visit.result->findings.back() : Finding{.observed = visit.failure};
    cause.observed = fmt::format("on {}: {}", visit.device, cause.observed);
    if (!visit.result || may_be_the_device(cause))
      cause = {"confirm.not_run", Severity::warning, cause.observed, "make no claim for that device"};
    findings.push_back(cause);
  }
  return timed;
}

std::vector<JobScore> scores_of(const Confirmation& found, const Evidence& home,
                                std::span<const Visit> timed) {
  std::vector<Speedup> earned;
  for (const CaseConfirmation& one : found.cases) {
    earned.push_back(one.speedup);
    earned.back().low = credit_for(one.verdict, one.speedup);
  }
  std::vector<JobScore> scores = {{found.name, home.problem_path, home.device.id.text(), home.device.name,
                                   found.verdict, found.speedup, geometric_mean(earned).low}};
  for (const Visit& visit : timed) {
    scores.push_back({found.name, home.problem_path, visit.device, visit.device_name, visit.result->verdict,
                      visit.result->speedup, reward_of(*visit.result)});
  }
  return scores;
}

Confirmation confirm_candidate(std::span<const AnalysedRun> runs, std::span<const Visit> visits,
                               std::size_t candidate) {
  const AnalysedRun& first = runs.front();
  Confirmation found{.name = first.evidence.arms[first.candidates[candidate].arm].name};
  for (const AnalysedRun& run : runs) {
    const CandidateResult& result = run.candidates[candidate];
    if (result.verdict == Verdict::rejected) return {.name = found.name, .findings = result.findings};
    for (const Finding& finding : run.evidence.findings) {
      if (std::ranges::count(found.findings, finding.code, &Finding::code) == 0)
        found.findings.push_back(finding);
    }
  }
  std::vector<Finding> away;
  const std::vector<Visit> timed = sift(visits, candidate, away);
  if (std::ranges::count(away, Severity::error, &Finding::severity) > 0)
    return {.name = found.name, .findings = away};
  found.findings.insert(found.findings.end(), away.begin(), away.end());

  std::vector<Verdict> verdicts;
  std::vector<Speedup> speedups;
  std::vector<std::pair<std::string, std::vector<std::string>>> scopes;
  for (std::size_t index = 0; index < first.evidence.cases.size(); ++index) {
    CaseConfirmation& one = found.cases.emplace_back(confirm_case(runs, candidate, index));
    for (const Visit& visit : timed)
      one.elsewhere.emplace_back("on " + visit.device, visit.result->cases.at(index).verdict);
    verdicts.push_back(one.verdict);
    speedups.push_back(one.speedup);
    if (scopes.empty() || scopes.back().first != scope_of(one)) scopes.push_back({scope_of(one), {}});
    scopes.back().second.push_back(one.name);
  }
  found.verdict = overall(verdicts);
  found.speedup = geometric_mean(speedups);
  for (const auto& [scope, members] : scopes)
    found.decision +=
        fmt::format("{}For {}: {}.", found.decision.empty() ? "" : " ", fmt::join(members, ", "), scope);
  if (!away.empty()) found.decision += " It did not run on every device.";
  found.devices = scores_of(found, first.evidence, timed);
  return found;
}

}  // namespace

Speedup across_runs(std::vector<double> speedups) {
  constexpr std::array<std::size_t, 3> ranks = {1, 4, 10};
  const std::size_t k = ranks.at(static_cast<std::size_t>(
      std::ranges::find(confirmation_looks, speedups.size()) - confirmation_looks.begin()));
  std::ranges::sort(speedups);
  return {median(speedups), speedups[k - 1], speedups[speedups.size() - k]};
}

std::vector<Confirmation> confirm_runs(std::span<const AnalysedRun> runs, std::span<const Visit> visits) {
  std::vector<Confirmation> all;
  for (std::size_t i = 0; i < runs.front().candidates.size(); ++i)
    all.push_back(confirm_candidate(runs, visits, i));
  return all;
}

std::vector<Reversal> reversals_of(std::span<const Confirmation> candidates) {
  std::vector<JobScore> scores;
  for (const Confirmation& one : candidates)
    scores.insert(scores.end(), one.devices.begin(), one.devices.end());
  return reversals_among(scores);
}

}  // namespace kassay
