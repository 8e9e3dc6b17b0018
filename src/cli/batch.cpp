#include <iostream>

#include "base/errors.hpp"
#include "batch/service.hpp"
#include "batch/summary.hpp"
#include "cli/commands.hpp"
#include "report/progress.hpp"

namespace kassay {
namespace {

BatchSummary run_showing_progress(const Invocation& invocation) {
  ProgressLine line;
  const auto show = [&](const std::string& result) {
    if (invocation.batch.stream) std::cout << result << '\n' << std::flush;
  };
  return run_batch(
      invocation.batch, invocation.job, [&line](const std::string& text) { line.show(text); }, show);
}

}  // namespace

int batch(const Invocation& invocation) {
  const BatchSummary summary = run_showing_progress(invocation);
  (invocation.batch.stream ? std::cerr : std::cout)
      << (invocation.json ? summary_json(summary) : summary_report(summary)) << std::flush;
  if (summary.failed > 0) return harness_failed;
  if (summary.unusable > 0) return bad_usage;
  const auto has_rejection = [](const DeviceStanding& device) { return device.correct < device.jobs; };
  return std::ranges::any_of(summary.leaderboard.devices, has_rejection) ? failed : succeeded;
}

int batch_judge(const std::vector<std::string>& words) {
  if (words.size() < 5) throw UsageError("batch-judge is a part of kassay batch; run that instead");
  const std::vector<std::string> options(words.begin() + 4, words.end());
  std::vector<std::string> compare = {"kassay", "compare", "PROBLEM", "CANDIDATE"};
  compare.insert(compare.end(), options.begin(), options.end());
  serve_orders(std::stoi(words[2]), parse_command_line(compare).value().job, options, std::stoul(words[3]));
  return succeeded;
}

}  // namespace kassay
