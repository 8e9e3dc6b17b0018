#include "judge/reproduce.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace kassay {

std::string command_to_reproduce(const Job& job, const Evidence& evidence, const ArmEvidence& arm) {
  if (is_pickle(arm.source)) return fmt::format("the same call, with seed=\"{}\"", evidence.seed);
  const auto is_timed = [](const CaseEvidence& facts) { return facts.measurement.has_value(); };
  const bool failed_when_timed =
      !arm.failed_case && std::ranges::any_of(evidence.cases, [&](const CaseEvidence& facts) {
        return is_timed(facts) && facts.qualifications[static_cast<std::size_t>(&arm - evidence.arms.data())];
      });

  std::vector<std::string> words = {"kassay", failed_when_timed ? "compare" : "check", job.problem,
                                    arm.source};
  const auto add = [&](std::string_view flag, std::string_view value) {
    words.insert(words.end(), {std::string(flag), std::string(value)});
  };
  add("--device", evidence.device.id.text());
  if (!job.baselines.empty()) add("--baselines", fmt::format("{}", fmt::join(job.baselines, ",")));
  if (!job.confine) words.emplace_back("--no-confine");
  if (job.settings.sanitize) words.emplace_back("--sanitize");
  if (job.precision) add("--precision", name(*job.precision));
  for (const std::string& flag : job.build.flags) words.push_back("--flag=" + flag);
  for (const fs::path& folder : job.build.includes) add("-I", folder.string());
  for (const std::string& library : job.build.libraries) add("-l", library);
  if (job.settings.timeout != Settings{}.timeout)
    add("--timeout", fmt::format("{:g}s", job.settings.timeout.count()));
  if (failed_when_timed) {
    add("--cache", name(job.settings.cache));
    add("--launch", name(job.settings.launch));
  }
  if (arm.failed_case) add("--case", *arm.failed_case);
  if (arm.failed_case || failed_when_timed) add("--seed", evidence.seed);

  return shell_line(words);
}

}  // namespace kassay
