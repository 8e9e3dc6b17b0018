#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "analyse/confirmation.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "batch/tour.hpp"
#include "cli/commands.hpp"
#include "judge/exhibits.hpp"
#include "judge/judge.hpp"
#include "process/interrupt.hpp"
#include "record/record.hpp"
#include "record/result_json.hpp"
#include "report/progress.hpp"
#include "report/terminal.hpp"

namespace kassay {
namespace {

[[noreturn]] void refuse_source(const fs::path& file) {
  throw UsageError(fmt::format("{} is not the file that the record was made from", file.string()));
}

/// Spares a run that would end in the same refusal.
void require_unchanged_files(const Job& job, const Provenance& recorded) {
  std::vector<fs::path> files = job.candidates;
  files.push_back(job.problem);
  for (const fs::path& changed : changed_sources(recorded)) {
    std::error_code ignored;
    const auto is_it = [&](const fs::path& file) { return fs::equivalent(file, changed, ignored); };
    if (std::ranges::any_of(files, is_it)) refuse_source(changed);
  }
}

void require_same_sources(const Provenance& recorded, const Provenance& now) {
  for (const Exhibit& exhibit : now.exhibits) {
    const auto is_same = [&](const Exhibit& other) {
      return other.origin == exhibit.origin && other.sha256 == exhibit.sha256;
    };
    if (exhibit.kind == Exhibit::Kind::source && std::ranges::none_of(recorded.exhibits, is_same))
      refuse_source(exhibit.origin);
  }
}

/// Of `files`, which has one for each of the record's candidates.
std::vector<fs::path> files_to_confirm(const Verification& record, const std::vector<fs::path>& files,
                                       const std::vector<std::string>& chosen) {
  std::vector<std::string_view> known;
  std::vector<fs::path> left;
  for (const CandidateResult& candidate : record.candidates) {
    const std::string& title = record.evidence.arms[candidate.arm].name;
    if (candidate.verdict != Verdict::rejected && (chosen.empty() || std::ranges::count(chosen, title) > 0))
      left.push_back(files.at(known.size()));
    known.emplace_back(title);
  }
  for (const std::string& title : chosen) {
    if (std::ranges::count(known, title) == 0)
      throw UsageError(fmt::format("the record has no candidate '{}'; {}", title, suggest(title, known)));
  }
  if (left.empty())
    throw UsageError("every such candidate of the record was rejected, so there is no claim to confirm");
  return left;
}

/// Also changes to the folder that the record's command ran in.
Job recorded_job(const Verification& record, const std::vector<std::string>& chosen) {
  const Evidence& evidence = record.evidence;
  if (evidence.settings.goal != Goal::compare && evidence.settings.goal != Goal::gate)
    throw UsageError("only a record of compare or gate has a claim to confirm");
  if (is_pickle(evidence.problem_path))
    throw UsageError("the callables of the Python API are gone; repeat the call, or write a problem file");
  std::error_code error;
  fs::current_path(evidence.provenance.directory, error);
  if (error)
    throw UsageError(fmt::format("the record was made in {}, which is gone", evidence.provenance.directory));

  const Invocation original = parse_command_line(evidence.provenance.command).value();
  if (original.command == Command::confirm)
    throw UsageError(
        fmt::format("this is one run of a confirmation; confirm {} itself", original.stored.string()));
  Job job = job_of(original);
  job.settings = evidence.settings;
  job.settings.goal = Goal::compare;
  job.seed.reset();
  job.device = evidence.device.id;
  job.candidates = files_to_confirm(record, job.candidates, chosen);
  require_unchanged_files(job, evidence.provenance);
  return job;
}

std::vector<std::pair<std::string, Job>> other_conditions(const Job& job) {
  std::vector<std::pair<std::string, Job>> others;
  for (const CacheState cache : {CacheState::cold, CacheState::hot, CacheState::rotating}) {
    if (cache != job.settings.cache)
      others.emplace_back(fmt::format("with a {} cache", name(cache)), job).second.settings.cache = cache;
  }
  const bool is_burst = job.settings.regime == Regime::burst;
  Settings& regime =
      others.emplace_back(is_burst ? "with sustained clocks" : "with burst clocks", job).second.settings;
  regime.regime = is_burst ? Regime::sustained : Regime::burst;
  regime.budget *= is_burst ? Settings::sustained_budget_factor : 1 / Settings::sustained_budget_factor;
  if (job.device->kind == DeviceKind::cuda) {
    const Launch other = job.settings.launch == Launch::plain ? Launch::graph : Launch::plain;
    others.emplace_back(fmt::format("with {} launches", name(other)), job).second.settings.launch = other;
  }
  return others;
}

std::vector<Confirmation> run_all(const Job& job, const Provenance& recorded, const Invocation& invocation,
                                  const fs::path& folder) {
  ProgressLine line;
  // These come first, so that a cluster that cannot be used shows at once.
  const std::vector<Visit> visits = tour(
      job, invocation.batch.ray, folder / "devices", [&](const std::string& text) { line.show(text); },
      [&](const Evidence& evidence) { require_same_sources(recorded, evidence.provenance); });
  std::vector<AnalysedRun> runs;
  const auto run = [&](const Job& one, const std::string& condition) {
    const std::string title =
        fmt::format("run {}{}{}: ", runs.size() + 1, condition.empty() ? "" : ", ", condition);
    Evidence evidence = run_job(one, [&](const std::string& text) { line.show(title + text); });
    throw_if_interrupted();
    require_same_sources(recorded, evidence.provenance);
    evidence.provenance.command = invocation.words;
    const std::vector<CandidateResult> candidates = analyse(evidence);
    write_record(folder / fmt::format("run-{:02}", runs.size() + 1), evidence, candidates);
    for (CaseEvidence& facts : evidence.cases) facts.measurement.reset();
    evidence.provenance = {};
    runs.push_back({std::move(evidence), candidates, condition});
  };

  Job repeat = job;
  // The spread between runs matters more than that within one. A sustained run's budget also sets its blocks.
  if (job.settings.regime == Regime::burst) repeat.settings.budget /= 4;
  const auto is_open = [](const Confirmation& one) {
    return std::ranges::count(one.cases, Verdict::inconclusive, &CaseConfirmation::verdict) > 0;
  };
  for (const std::size_t look : confirmation_looks) {
    while (runs.size() < look) run(repeat, "");
    if (std::ranges::none_of(confirm_runs(runs), is_open)) break;
  }
  for (const auto& [condition, other] : other_conditions(job)) run(other, condition);
  return confirm_runs(runs, visits);
}

}  // namespace

int confirm(const Invocation& invocation) {
  const Verification record = verified(invocation.stored);
  const fs::path folder = fs::absolute(invocation.job.record.value_or(default_record_path("confirm")));
  require_free_record_path(folder);
  Job job = recorded_job(record, invocation.chosen);
  job.record = folder / "run";
  const std::vector<Confirmation> found = run_all(job, record.evidence.provenance, invocation, folder);

  const std::string json = confirmation_json(found, folder);
  const std::string text = confirmation_report(found, folder);
  write_file(folder / "result.json", json);
  write_file(folder / "report.txt", text);
  std::cout << (invocation.json ? json : text) << std::flush;
  return std::ranges::count(found, Verdict::rejected, &Confirmation::verdict) > 0 ? failed : succeeded;
}

}  // namespace kassay
