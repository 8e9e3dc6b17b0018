// Runs of the small problems in share/kassay.
#pragma once

#include "analyse/confirmation.hpp"
#include "judge/contest.hpp"

namespace kassay {

/// All arms are files in that folder.
[[nodiscard]] Job shipped_job(DeviceId device, std::string_view problem,
                              const std::vector<std::string>& baselines,
                              const std::vector<std::string>& candidates, CacheState cache, Seconds budget);

[[nodiscard]] AnalysedRun run_and_analyse(const Job& job, const Progress& progress);

}  // namespace kassay
