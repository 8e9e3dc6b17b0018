// The verdicts, and all else that a report shows. Reports format this and never decide.
#pragma once

#include "analyse/roofline.hpp"
#include "analyse/witness.hpp"

namespace kassay {

/// Why a claim that the statistics support is not made.
enum class Doubt {
  none,
  blind_case,
  known_seed,
  pooled_calls,
  unwitnessed,
  unconfirmed_by_call_time,
  within_process_floor
};

struct CaseResult {
  std::size_t index = 0;
  std::size_t rounds = 0;
  ArmTimes candidate;
  /// In the order of `comparison.each`.
  std::vector<ArmTimes> baselines;
  Comparison comparison;
  /// Absent where the judge timed no batches.
  std::optional<Testimony> testimony;
  /// Absent where the device has no measured ceilings.
  std::optional<Roofline> roofline;
  /// Who wins by call time: `faster`, `slower`, or `inconclusive` for anything close.
  Verdict per_call = Verdict::inconclusive;
  Doubt doubt = Doubt::none;
  Verdict verdict = Verdict::inconclusive;

  /// The fastest baseline.
  [[nodiscard]] const ArmTimes& rival() const { return baselines[comparison.fastest]; }
};

struct CandidateResult {
  std::size_t arm = 0;
  Verdict verdict = Verdict::rejected;
  std::optional<Speedup> speedup;
  /// Empty unless the candidate was timed and still qualifies.
  std::vector<CaseResult> cases;
  /// For which cases to use it, in a sentence.
  std::string decision;
  std::vector<Finding> findings;
  /// Of a task.
  std::optional<Accuracy> accuracy;
  bool is_within_budget = false;
};

/// Each interval gets an equal share of α.
[[nodiscard]] Criteria criteria_for(const Settings& settings, std::size_t cases, std::size_t baselines);

[[nodiscard]] std::vector<CandidateResult> analyse(const Evidence& evidence);

}  // namespace kassay
