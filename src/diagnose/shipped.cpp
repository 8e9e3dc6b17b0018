#include "diagnose/shipped.hpp"

#include "judge/judge.hpp"
#include "process/interrupt.hpp"

namespace kassay {

Job shipped_job(DeviceId device, std::string_view problem, const std::vector<std::string>& baselines,
                const std::vector<std::string>& candidates, CacheState cache, Seconds budget) {
  const fs::path folder = install_prefix() / "share" / "kassay";
  Job job{.problem = folder / problem, .baselines = baselines, .device = device};
  for (const std::string& file : candidates) job.candidates.push_back(folder / file);
  job.settings.cache = cache;
  job.settings.budget = budget;
  return job;
}

AnalysedRun run_and_analyse(const Job& job, const Progress& progress) {
  Evidence evidence = run_job(job, progress);
  throw_if_interrupted();
  std::vector<CandidateResult> candidates = analyse(evidence);
  return {std::move(evidence), std::move(candidates)};
}

}  // namespace kassay
