#include "cli/commands.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "analyse/gate.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "judge/judge.hpp"
#include "judge/revision.hpp"
#include "process/interrupt.hpp"
#include "record/record.hpp"
#include "record/result_json.hpp"
#include "report/progress.hpp"
#include "report/terminal.hpp"

namespace kassay {
namespace {

ExitCode exit_code(const Evidence& evidence, const std::vector<CandidateResult>& candidates) {
  if (std::ranges::count(candidates, Verdict::rejected, &CandidateResult::verdict) > 0) return failed;
  if (evidence.task && !std::ranges::all_of(candidates, &CandidateResult::is_within_budget)) return undecided;
  if (evidence.settings.goal != Goal::gate) return succeeded;
  const GateOutcome outcome = gate_outcome(evidence, candidates.front());
  if (outcome == GateOutcome::undecided) return undecided;
  return outcome == GateOutcome::passed ? succeeded : failed;
}

}  // namespace

Job job_of(const Invocation& invocation) {
  Job job = invocation.job;
  if (invocation.command != Command::gate) return job;
  const fs::path base = file_at_revision(invocation.base);
  if (!fs::is_regular_file(base)) throw UsageError(fmt::format("{}: no such base file", invocation.base));
  job.baselines = {fs::absolute(base)};
  job.candidates = {file_at_revision(invocation.head)};
  return job;
}

int run_and_record(Invocation invocation) {
  const fs::path record = invocation.job.record.value_or(default_record_path(invocation.job.problem));
  require_free_record_path(record);
  Evidence evidence =
      showing_progress([&](const Progress& progress) { return run_job(job_of(invocation), progress); });
  evidence.provenance.command = std::move(invocation.words);
  if (invocation.command == Command::gate) {  // the two often have one file name
    evidence.arms.front().name = invocation.base;
    evidence.arms.back().name = invocation.head;
  }
  const std::vector<CandidateResult> candidates = analyse(evidence);
  write_record(record, evidence, candidates);
  const Colour colour = isatty(STDOUT_FILENO) != 0 && !environment("NO_COLOR") ? Colour::ansi : Colour::none;
  std::cout << (invocation.json ? result_json(evidence, candidates, record)
                                : terminal_report(evidence, candidates, record, colour))
            << std::flush;
  if (const auto signal = pending_interrupt(); signal && !evidence.unfinished_cases.empty())
    return by_signal + *signal;
  return exit_code(evidence, candidates);
}

int verify(const Invocation& invocation) {
  const Verification found = verify_record(invocation.stored);
  if (invocation.json) {
    std::cout << verification_json(found.faults);
  } else if (found.faults.empty()) {
    std::cout << fmt::format(
        "The record is consistent: its {} files have their hashes, and its result follows from its "
        "samples.\n",
        found.files);
  } else {
    std::cout << "The record is not consistent:\n";
    for (const std::string& fault : found.faults) std::cout << "  " << one_line(fault) << '\n';
  }
  return found.faults.empty() ? succeeded : failed;
}

Verification verified(const fs::path& record) {
  Verification found = verify_record(record);
  if (found.faults.empty()) return found;
  throw UsageError(fmt::format("{} does not verify:\n{}", record.string(), fmt::join(found.faults, "\n")));
}

int report(const Invocation& invocation) {
  const Verification found = verified(invocation.stored);
  const std::string text = export_report(found.evidence, found.candidates, invocation.format);
  if (!invocation.job.record) {
    std::cout << text << std::flush;
    return succeeded;
  }
  const fs::path target = fs::weakly_canonical(fs::absolute(*invocation.job.record));
  if (fs::exists(target) && is_within(target, fs::canonical(invocation.stored)))
    throw UsageError(
        fmt::format("{} is in the record; choose another --out", invocation.job.record->string()));
  try {
    write_file(target, text);
  } catch (const HarnessError& error) {
    throw UsageError(error.what());
  }
  return succeeded;
}

}  // namespace kassay
