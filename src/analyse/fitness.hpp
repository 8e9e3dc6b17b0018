// Whether a machine is fit to measure on, judged from runs of one kernel against copies of itself.
#pragma once

#include "analyse/confirmation.hpp"

namespace kassay {

/// `unknown` is what kassay cannot look at on this device.
enum class Health { fine, problem, unknown };
constexpr auto names_of(Health /*tag*/) { return names("fine", "problem", "unknown"); }

struct Diagnosis {
  std::string topic;
  Health health = Health::fine;
  std::string observed;
  /// Empty unless it is a problem.
  std::string advice;
};

/// A problem with this advice, unless it is fine.
[[nodiscard]] Diagnosis diagnosis(std::string topic, bool is_fine, std::string observed, std::string advice);

/// Both runs have one case, which fits in the cache, and no candidate that was rejected.
[[nodiscard]] std::vector<Diagnosis> diagnose_runs(const AnalysedRun& cold, const AnalysedRun& hot);

}  // namespace kassay
