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

Confirmation confirm_candidate(std::span<const AnalysedRun> runs, std::size_t candidate) {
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
  std::vector<Verdict> verdicts;
  std::vector<Speedup> speedups;
  std::vector<std::pair<std::string, std::vector<std::string>>> scopes;
  for (std::size_t index = 0; index < first.evidence.cases.size(); ++index) {
    const CaseConfirmation& one = found.cases.emplace_back(confirm_case(runs, candidate, index));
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

std::vector<Confirmation> confirm_runs(std::span<const AnalysedRun> runs) {
  std::vector<Confirmation> all;
  for (std::size_t i = 0; i < runs.front().candidates.size(); ++i) all.push_back(confirm_candidate(runs, i));
  return all;
}

}  // namespace kassay
