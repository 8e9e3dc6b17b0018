// Takes a job's candidates to other devices, each alone and in new processes.
#pragma once

#include "analyse/confirmation.hpp"
#include "judge/contest.hpp"

namespace kassay {

/// To every device of the job's kind on a Ray cluster, or without an address to this machine's other GPUs.
/// The records go into `records`. `inspect` sees each run's evidence, and may throw.
[[nodiscard]] std::vector<Visit> tour(Job job, const std::optional<std::string>& ray, const fs::path& records,
                                      const Progress& progress,
                                      const std::function<void(const Evidence&)>& inspect);

}  // namespace kassay
