#include "qualify/qualify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "qualify/edge_case.hpp"
#include "qualify/examiner.hpp"
#include "qualify/fences.hpp"
#include "qualify/foreign_rule.hpp"
#include "qualify/listed_case.hpp"
#include "qualify/sanitize.hpp"

namespace kassay {
namespace {

struct Step {
  Case sizes;
  Listing listing;
  /// Among the evidence's listed cases, or among its generated ones.
  std::size_t index;
};

void keep_only(Evidence& evidence, const std::string& wanted) {
  std::vector<std::string> known;
  for (const CaseEvidence& facts : evidence.cases) known.push_back(facts.sizes.name);
  for (const EdgeEvidence& facts : evidence.edge_cases) known.push_back(facts.edge.name);
  if (std::ranges::count(known, wanted) == 0) {
    throw UsageError(fmt::format("the problem has no case '{}'; {}", wanted,
                                 suggest(wanted, std::vector<std::string_view>(known.begin(), known.end()))));
  }
  std::erase_if(evidence.cases, [&](const CaseEvidence& facts) { return facts.sizes.name != wanted; });
  std::erase_if(evidence.edge_cases, [&](const EdgeEvidence& facts) { return facts.edge.name != wanted; });
}

/// Smallest first, so that the first failure is the easiest to debug; and the variations after all sizes.
std::vector<Step> plan_steps(Contest& contest, const Job& job) {
  Evidence& evidence = contest.evidence;
  std::vector<Case> listed;
  for (const CaseEvidence& facts : evidence.cases) listed.push_back(facts.sizes);
  for (const EdgeCase& edge : edge_cases_for(contest.semantics, listed))
    evidence.edge_cases.push_back({edge});
  for (EdgeEvidence& facts : evidence.edge_cases)
    facts.outcomes.assign(contest.roster.evidence().size(), Outcome::unchecked);
  if (job.only_case) keep_only(evidence, *job.only_case);

  std::vector<Step> steps;
  for (const CaseEvidence& facts : evidence.cases)
    steps.push_back({facts.sizes, Listing::listed, steps.size()});
  for (std::size_t i = 0; i < evidence.edge_cases.size(); ++i) {
    EdgeEvidence& facts = evidence.edge_cases[i];
    facts.skipped = reason_to_skip(contest, [&] {
      Case sizes = contest.under_semantics(contest.make_case(facts.edge));
      sizes.name = facts.edge.name;
      steps.push_back({std::move(sizes), Listing::generated, i});
    });
  }
  std::ranges::stable_sort(steps, {}, [](const Step& step) {
    return std::pair(step.sizes.variation.has_value(), step.sizes.variation ? 0 : step.sizes.bytes());
  });
  return steps;
}

/// A sanitizer goes first, since it can say where.
void check_memory(Contest& contest, const Case& sizes) {
  check_sanitized(contest, sizes);
  check_with_fences(contest, sizes);
}

void note_failure(ArmEvidence& rejected, const std::vector<Step>& steps, std::size_t failed) {
  rejected.failed_case = steps[failed].sizes.name;
  if (steps.size() == 1 || steps[failed].sizes.variation) return;
  std::string& observed = rejected.findings.back().observed;
  if (failed == 0) {
    observed += "\nThat is the smallest case that was tried.";
  } else {
    observed += fmt::format("\nThat is the smallest case that fails: {} smaller passed, up to {}.", failed,
                            steps[failed - 1].sizes.name);
  }
}

void observe_skipped(Contest& contest) {
  std::vector<std::string> skipped;
  for (const EdgeEvidence& facts : contest.evidence.edge_cases) {
    if (facts.skipped) skipped.push_back(fmt::format("{}: {}", facts.edge.name, *facts.skipped));
  }
  if (skipped.empty()) return;
  const std::size_t count = skipped.size();
  skipped.resize(std::min<std::size_t>(count, 3));
  contest.observe({"problem.unchecked_case", Severity::warning,
                   fmt::format("{} of the declared cases cannot be checked, such as\n{}", count,
                               fmt::join(skipped, "\n")),
                   "narrow the declaration, for instance by giving any_size a least size"});
}

}  // namespace

std::vector<Tolerance> qualify(Contest& contest, const Job& job, const Progress& progress) {
  const std::vector<Step> steps = plan_steps(contest, job);
  const std::vector<Entrant*> loaded = contest.roster.arms(Role::candidate);
  std::vector<Tolerance> tolerances(contest.evidence.cases.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::vector<Entrant*> candidates = contest.roster.arms(Role::candidate);
    if (candidates.empty()) break;
    const Step& step = steps[i];
    if (step.listing == Listing::listed) {
      progress("checking " + step.sizes.name);
      tolerances[step.index] = check_listed_case(contest, contest.evidence.cases[step.index]);
      check_memory(contest, step.sizes);
    } else {
      progress("checking awkward cases: " + step.sizes.name);
      EdgeEvidence& facts = contest.evidence.edge_cases[step.index];
      facts.skipped = reason_to_skip(contest, [&] {
        check_edge_case(contest, step.sizes, facts);
        check_memory(contest, step.sizes);
      });
    }
    for (Entrant* candidate : candidates) {
      if (!candidate->is_in()) note_failure(candidate->facts, steps, i);
    }
  }
  observe_skipped(contest);
  if (contest.evidence.foreign) apply_foreign_rule(contest, loaded, progress);
  return tolerances;
}

}  // namespace kassay
