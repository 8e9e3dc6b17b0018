#include "judge/judge.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "judge/artifacts.hpp"
#include "judge/command_words.hpp"
#include "judge/task.hpp"
#include "measure/measure.hpp"
#include "process/interrupt.hpp"
#include "qualify/qualify.hpp"

namespace kassay {
namespace {

void require_file(const fs::path& path, std::string_view what) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return;
  throw UsageError(fmt::format("{}: {}", path.string(),
                               fs::exists(path, ignored) ? fmt::format("the {} must be a file", what)
                                                         : fmt::format("no such {} file", what)));
}

/// The case that was being timed is lost, since its last results have not been checked.
void keep_first_cases(Contest& contest, std::size_t finished) {
  Evidence& evidence = contest.evidence;
  for (std::size_t i = finished; i < evidence.cases.size(); ++i)
    evidence.unfinished_cases.push_back(evidence.cases[i].sizes.name);
  evidence.cases.resize(finished);
  contest.observe({"run.partial", Severity::warning,
                   fmt::format("the run was interrupted, and these cases were not timed: {}",
                               fmt::join(evidence.unfinished_cases, ", ")),
                   "run it again"});
}

/// What was measured is kept, whenever Ctrl-C comes.
void exhibit_generated_code(Contest& contest) try {
  throw_if_interrupted();  // a worker may be in mid-turn
  for (Entrant* arm : contest.roster.arms()) exhibit_generated(*arm, contest.device->info().id.kind);
} catch (const Interrupted&) {
  contest.evidence.provenance.note_lack(
      "the code that was generated for the arms, since the run was interrupted");
}

void run_problem(Contest& contest, const Job& job, const Progress& progress) {
  prepare(contest, job, progress);
  time_cases(contest, qualify(contest, job, progress), progress);
}

}  // namespace

Evidence run_job(const Job& job, const Progress& progress) {
  require_files(job);
  Contest contest(job);
  (job.settings.goal == Goal::task ? run_task : run_problem)(contest, job, progress);
  return conclude(contest, job);
}

void require_files(const Job& job) {
  require_file(job.problem, "problem");
  for (const fs::path& candidate : job.candidates) require_file(candidate, "candidate");
}

void prepare(Contest& contest, const Job& job, const Progress& progress) {
  (is_python(job.problem) ? prepare_python : prepare_native)(contest, job, progress);
  (void)contest.roster.trusted();
}

void time_cases(Contest& contest, const std::vector<Tolerance>& tolerances, const Progress& progress) {
  Evidence& evidence = contest.evidence;
  if (evidence.settings.goal == Goal::check) return;
  for (std::size_t i = 0; i < evidence.cases.size() && !contest.roster.arms(Role::candidate).empty(); ++i) {
    try {
      evidence.cases[i].measurement = measure(contest, evidence.cases[i], tolerances[i], progress);
    } catch (const Interrupted&) {
      if (i == 0) throw;
      keep_first_cases(contest, i);
    }
  }
}

Evidence conclude(Contest& contest, const Job& job) {
  Evidence& evidence = contest.evidence;
  evidence.provenance.directory = fs::current_path();
  if (is_python(job.problem)) exhibit_generated_code(contest);
  contest.roster.exhibit_in(evidence.provenance);
  evidence.device = contest.device->info();
  evidence.arms = contest.roster.evidence();
  evidence.seed = contest.secret.text();
  for (ArmEvidence& arm : evidence.arms) {
    if (arm.qualified) continue;
    if (arm.role == Role::candidate) {
      if (!evidence.task) arm.reproduce = command_to_reproduce(job, evidence, arm);
      continue;
    }
    const Finding& cause = arm.findings.back();
    contest.observe(
        {"baseline.dropped", Severity::warning,
         fmt::format("{} does not count ({}): {}", arm.name, cause.code, cause.observed),
         "mend it: until then the verdicts are against the other baselines, which may be weaker"});
  }
  return std::move(evidence);
}

}  // namespace kassay
