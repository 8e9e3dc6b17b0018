#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "analyse/confirmation.hpp"
#include "base/digest.hpp"
#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "judge/judge.hpp"
#include "process/interrupt.hpp"
#include "record/record.hpp"
#include "record/result_json.hpp"
#include "report/progress.hpp"
#include "report/terminal.hpp"

namespace kassay {
namespace {

void require_same_sources(const Provenance& recorded, const Provenance& now) {
  for (const Exhibit& exhibit : now.exhibits) {
    const auto is_same = [&](const Exhibit& other) {
      return other.origin == exhibit.origin && other.sha256 == exhibit.sha256;
    };
    if (exhibit.kind == Exhibit::Kind::source && std::ranges::none_of(recorded.exhibits, is_same))
      throw UsageError(fmt::format("{} is not the file that the record was made from", exhibit.origin));
  }
}

/// Also changes to the folder that the record's command ran in.
Job recorded_job(const Verification& record) {
  const Evidence& evidence = record.evidence;
  if (evidence.settings.goal != Goal::compare && evidence.settings.goal != Goal::gate)
    throw UsageError("only a record of compare or gate has a claim to confirm");
  if (is_pickle(evidence.problem_path))
    throw UsageError("the callables of the Python API are gone; repeat the call, or write a problem file");
  std::error_code error;
  fs::current_path(evidence.provenance.directory, error);
  if (error)
    throw UsageError(fmt::format("the record was made in {}, which is gone", evidence.provenance.directory));

  Job job = job_of(parse_command_line(evidence.provenance.command).value());
  job.settings = evidence.settings;
  job.settings.goal = Goal::compare;
  job.seed.reset();
  job.device = evidence.device.id;
  std::vector<fs::path> left;
  for (std::size_t i = 0; i < record.candidates.size(); ++i) {
    if (record.candidates[i].verdict != Verdict::rejected) left.push_back(job.candidates.at(i));
  }
  if (left.empty())
    throw UsageError("every candidate of the record was rejected, so there is no claim to confirm");
  job.candidates = left;
  return job;
}

std::vector<std::pair<std::string, Job>> other_conditions(const Job& job) {
  std::vector<std::pair<std::string, Job>> others;
  for (const CacheState cache : {CacheState::cold, CacheState::hot, CacheState::rotating}) {
    if (cache != job.settings.cache)
      others.emplace_back(fmt::format("with a {} cache", name(cache)), job).second.settings.cache = cache;
  }
  if (job.device->kind == DeviceKind::cuda) {
    const Launch other = job.settings.launch == Launch::plain ? Launch::graph : Launch::plain;
    others.emplace_back(fmt::format("with {} launches", name(other)), job).second.settings.launch = other;
  }
  return others;
}

std::vector<Confirmation> run_all(const Job& job, const Provenance& recorded, const fs::path& folder) {
  ProgressLine line;
  std::vector<AnalysedRun> runs;
  const auto run = [&](const Job& one, const std::string& condition) {
    const std::string title =
        fmt::format("run {}{}{}: ", runs.size() + 1, condition.empty() ? "" : ", ", condition);
    Evidence evidence = run_job(one, [&](const std::string& text) { line.show(title + text); });
    throw_if_interrupted();
    require_same_sources(recorded, evidence.provenance);
    evidence.provenance.command = recorded.command;
    if (!condition.empty()) evidence.provenance.lacks.push_back("its own command: it ran " + condition);
    const std::vector<CandidateResult> candidates = analyse(evidence);
    write_record(folder / fmt::format("run-{:02}", runs.size() + 1), evidence, candidates);
    for (CaseEvidence& facts : evidence.cases) facts.measurement.reset();
    evidence.provenance = {};
    runs.push_back({std::move(evidence), candidates, condition});
  };

  Job repeat = job;
  repeat.settings.budget = job.settings.budget / 4;  // the spread between runs matters more than within one
  const auto is_open = [](const Confirmation& one) {
    return std::ranges::count(one.cases, Verdict::inconclusive, &CaseConfirmation::verdict) > 0;
  };
  for (const std::size_t look : confirmation_looks) {
    while (runs.size() < look) run(repeat, "");
    if (std::ranges::none_of(confirm_runs(runs), is_open)) break;
  }
  for (const auto& [condition, other] : other_conditions(job)) run(other, condition);
  return confirm_runs(runs);
}

}  // namespace

int confirm(const Invocation& invocation) {
  const Verification record = verified(invocation.stored);
  const fs::path folder = fs::absolute(invocation.job.record.value_or(default_record_path("confirm")));
  require_free_record_path(folder);
  Job job = recorded_job(record);
  job.record = folder / "run";
  const std::vector<Confirmation> found = run_all(job, record.evidence.provenance, folder);

  const std::string json = confirmation_json(found, folder);
  const std::string text = confirmation_report(found, folder);
  write_file(folder / "result.json", json);
  write_file(folder / "report.txt", text);
  std::cout << (invocation.json ? json : text) << std::flush;
  return std::ranges::count(found, Verdict::rejected, &Confirmation::verdict) > 0 ? failed : succeeded;
}

}  // namespace kassay
