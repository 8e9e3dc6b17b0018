#include "judge/command_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace kassay {
namespace {

struct Words {
  std::vector<std::string> all;

  void add(std::string_view flag, std::string_view value) {
    all.push_back(fmt::format("--{}={}", flag, value));
  }
};

std::string exactly(double value, std::string_view unit) { return fmt::format("{:.12g}{}", value, unit); }

void add_checking(Words& words, const Job& job) {
  for (const std::string& baseline : job.baselines) words.add("baselines", baseline);
  if (!job.confine) words.all.emplace_back("--no-confine");
  if (job.settings.sanitize) words.all.emplace_back("--sanitize");
  if (job.precision) words.add("precision", name(*job.precision));
  for (const std::string& flag : job.build.flags) words.add("flag", flag);
  for (const fs::path& folder : job.build.includes) words.add("include", folder.string());
  for (const std::string& library : job.build.libraries) words.add("library", library);
  if (job.settings.timeout != Settings{}.timeout)
    words.add("timeout", exactly(job.settings.timeout.count(), "s"));
}

void add_timing(Words& words, const Settings& own) {
  const Settings usual;
  if (own.cache != usual.cache) words.add("cache", name(own.cache));
  if (own.regime != usual.regime) words.add("regime", name(own.regime));
  if (own.launch != usual.launch) words.add("launch", name(own.launch));
  if (own.timer != usual.timer) words.add("timer", name(own.timer));
  if (own.margin != usual.margin) words.add("margin", exactly(100 * own.margin, "%"));
  if (own.resolution != usual.resolution) words.add("resolution", exactly(100 * own.resolution, "%"));
  if (own.budget != usual.budget || own.regime != usual.regime)
    words.add("budget", exactly(own.budget.count(), "s"));
  if (own.stop_below != usual.stop_below) words.add("stop-below", exactly(own.stop_below, ""));
}

}  // namespace

std::vector<std::string> options_of(const Job& job) {
  Words words;
  add_checking(words, job);
  add_timing(words, job.settings);
  return words.all;
}

std::string command_to_reproduce(const Job& job, const Evidence& evidence, const ArmEvidence& arm) {
  if (is_pickle(arm.source)) return fmt::format("the same call, with seed=\"{}\"", evidence.seed);
  const auto is_timed = [](const CaseEvidence& facts) { return facts.measurement.has_value(); };
  const bool failed_when_timed =
      !arm.failed_case && std::ranges::any_of(evidence.cases, [&](const CaseEvidence& facts) {
        return is_timed(facts) && facts.qualifications[static_cast<std::size_t>(&arm - evidence.arms.data())];
      });

  Words words{{"kassay", failed_when_timed ? "compare" : "check", job.problem, arm.source}};
  words.add("device", evidence.device.id.text());
  add_checking(words, job);
  if (failed_when_timed) add_timing(words, job.settings);
  if (arm.failed_case) words.add("case", *arm.failed_case);
  if (arm.failed_case || failed_when_timed) words.add("seed", evidence.seed);
  return shell_line(words.all);
}

}  // namespace kassay
