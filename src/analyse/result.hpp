// The verdicts, and all else that a report shows. Reports format this and never decide.
#pragma once

#include "analyse/evidence.hpp"
#include "analyse/speedup.hpp"

namespace kassay {

struct ArmTimes {
  std::size_t arm = 0;
  Nanos time{};
  Nanos call_time{};
  /// How much of `time` may be owed to the arm's process, and not to its code.
  Nanos process_floor{};
};

/// Why a claim that the statistics support is not made.
enum class Doubt { none, blind_case, known_seed, unconfirmed_by_call_time, within_process_floor };

struct CaseResult {
  std::size_t index = 0;
  std::size_t rounds = 0;
  ArmTimes candidate;
  /// In the order of `comparison.each`.
  std::vector<ArmTimes> baselines;
  Comparison comparison;
  /// Who wins by call time: `faster`, `slower`, or `inconclusive` for anything close.
  Verdict per_call = Verdict::inconclusive;
  Doubt doubt = Doubt::none;
  Verdict verdict = Verdict::inconclusive;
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
};

/// Each interval gets an equal share of α.
[[nodiscard]] Criteria criteria_for(const Settings& settings, std::size_t cases, std::size_t baselines);

/// Adds a sample to its round of its arm's series.
void add_sample(Series& series, const Sample& sample);

[[nodiscard]] std::vector<CandidateResult> analyse(const Evidence& evidence);

}  // namespace kassay
