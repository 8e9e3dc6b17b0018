#include "judge/group.hpp"

#include <algorithm>

#include "judge/exhibits.hpp"
#include "judge/judge.hpp"
#include "process/interrupt.hpp"
#include "qualify/qualify.hpp"

namespace kassay {
namespace {

/// Bounds what a baseline's process can pile up, and how many verdicts share its luck.
constexpr std::size_t most_candidates_served = 64;

template <class Entry>
void select(std::vector<Entry>& by_arm, const std::vector<std::size_t>& arms) {
  if (by_arm.empty()) return;  // the case was never reached
  std::vector<Entry> selected;
  for (const std::size_t arm : arms) selected.push_back(by_arm.at(arm));
  by_arm = std::move(selected);
}

/// What qualification would have left, had these been the only arms.
Evidence of_arms(Evidence evidence, const std::vector<std::size_t>& arms) {
  for (CaseEvidence& facts : evidence.cases) select(facts.qualifications, arms);
  for (EdgeEvidence& facts : evidence.edge_cases) select(facts.outcomes, arms);
  return evidence;
}

}  // namespace

void GroupJudge::run(const Job& job, const Progress& progress, const Report& report) try {
  require_files(job);
  load(job, progress);
  judge(job, progress, report);
  const bool is_whole = contest_->roster.arms().size() == contest_->roster.evidence().size();
  if (!is_whole || !is_python(job.problem)) forget_problem();
} catch (...) {
  forget_problem();
  throw;
}

void GroupJudge::forget_problem() {
  if (contest_) server_ = contest_->server;
  contest_.reset();
}

bool GroupJudge::is_prepared_for(const Job& job) const {
  if (!contest_ || blank_.problem_path != job.problem || candidates_served_ >= most_candidates_served)
    return false;
  Provenance sources = blank_.provenance;
  contest_->roster.exhibit_in(sources);
  return changed_sources(sources).empty();
}

void GroupJudge::load(const Job& job, const Progress& progress) {
  if (is_prepared_for(job)) {
    contest_->secret = Secret::random();
    contest_->evidence = blank_;
    enter_python(*contest_, job, progress);
  } else {
    forget_problem();
    contest_ = std::make_unique<Contest>(job);
    contest_->server = server_;
    prepare(*contest_, job, progress);
    blank_ = contest_->evidence;
    candidates_served_ = 0;
  }
  candidates_served_ += job.candidates.size();
}

void GroupJudge::judge(const Job& job, const Progress& progress, const Report& report) {
  Contest& contest = *contest_;
  const std::vector<Tolerance> tolerances = qualify(contest, job, progress);
  contest.twins.clear();
  contest.sanitized.withdraw_candidates();

  const Evidence shared = std::move(contest.evidence);
  const Secret shared_secret = contest.secret;
  std::vector<std::size_t> baselines;
  for (std::size_t arm = 0; const ArmEvidence& facts : contest.roster.evidence()) {
    if (facts.role == Role::baseline) baselines.push_back(arm);
    ++arm;
  }
  std::vector<std::unique_ptr<Entrant>> candidates = contest.roster.withdraw_candidates();
  const std::size_t rivals = contest.roster.arms().size();
  for (std::size_t i = 0; i < candidates.size() && contest.roster.arms().size() == rivals; ++i) {
    std::vector<std::size_t> arms = baselines;
    arms.push_back(candidates[i]->index());
    contest.evidence = of_arms(shared, arms);
    contest.secret = shared_secret;
    Entrant& candidate = contest.roster.readmit(std::move(candidates[i]));
    if (ArmEvidence& facts = candidate.facts; facts.name.starts_with(facts.source))
      facts.name = fs::path(facts.source).filename();  // it was told apart from a namesake in the group
    if (candidates.size() > 1 && candidate.is_in()) {
      contest.secret = Secret::random();
      contest.evidence.provenance.note_lack(
          "the seed of its constants and of the checks before timing, which it shared with other candidates");
    }
    time_cases(contest, tolerances, progress);
    throw_if_interrupted();
    Evidence evidence = conclude(contest, job);
    contest.roster.withdraw_candidates();
    report(i, std::move(evidence));
  }
}

}  // namespace kassay
