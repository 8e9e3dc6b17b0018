#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/options.hpp"
#include "judge/judge.hpp"
#include "process/interrupt.hpp"
#include "record/record.hpp"
#include "record/result_json.hpp"
#include "report/progress.hpp"
#include "report/terminal.hpp"

namespace kassay {
namespace {

enum ExitCode {
  all_qualified = 0,
  some_rejected = 1,
  bad_usage = 2,
  harness_failed = 3,
  undecided = 4,
  by_signal = 128
};

Evidence run_showing_progress(const Job& job) {
  ProgressLine line;
  return run_job(job, [&line](const std::string& text) { line.show(text); });
}

ExitCode run(const Invocation& invocation) {
  const fs::path record = invocation.job.record.value_or(default_record_path(invocation.job.problem));
  require_free_record_path(record);
  const Evidence evidence = run_showing_progress(invocation.job);
  const std::vector<CandidateResult> candidates = analyse(evidence);
  const std::string json = result_json(evidence, candidates, record);
  write_record(record, evidence, json, terminal_report(evidence, candidates, record, Colour::none));
  const Colour colour = isatty(STDOUT_FILENO) != 0 && !environment("NO_COLOR") ? Colour::ansi : Colour::none;
  std::cout << (invocation.json ? json : terminal_report(evidence, candidates, record, colour)) << std::flush;
  if (std::ranges::count(candidates, Verdict::rejected, &CandidateResult::verdict) > 0) return some_rejected;
  return !evidence.task || std::ranges::all_of(candidates, &CandidateResult::is_within_budget) ? all_qualified
                                                                                               : undecided;
}

}  // namespace
}  // namespace kassay

int main(int argc, char** argv) {
  using namespace kassay;
  bool json = false;
  const auto fail = [&json](const std::exception& error, int code) {
    std::cerr << "kassay: " << printable(error.what()) << '\n';
    if (json) std::cout << error_json(error.what());
    return code;
  };
  try {
    defer_interrupts();
    const auto invocation = parse_command_line(argc, argv);
    if (!invocation) return all_qualified;
    json = invocation->json;
    return run(*invocation);
  } catch (const Interrupted& interruption) {
    return fail(interruption, by_signal + interruption.signal());
  } catch (const UsageError& error) {
    return fail(error, bad_usage);
  } catch (const std::exception& error) {
    return fail(error, harness_failed);
  }
}
