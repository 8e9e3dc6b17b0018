#pragma once

#include "analyse/confirmation.hpp"
#include "base/files.hpp"

namespace kassay {

enum class Colour { none, ansi };

/// The verdicts first, then each candidate's cases and findings, then what they hold under.
[[nodiscard]] std::string terminal_report(const Evidence& evidence,
                                          const std::vector<CandidateResult>& candidates,
                                          const fs::path& record, Colour colour);

[[nodiscard]] std::string confirmation_report(const std::vector<Confirmation>& candidates,
                                              const fs::path& folder);

// Phrases that the other formats share.

/// The bounds are rounded outwards, so that the printed interval claims no more than the real one.
[[nodiscard]] std::string format_speedup(const Speedup& speedup);
[[nodiscard]] std::string format_testimony(const Testimony& testimony);
/// Its share of the ceiling, what sets that, and the most that is left to gain; empty without ceilings.
[[nodiscard]] std::string describe_ceiling(const CaseResult& result);
[[nodiscard]] std::string describe_reversal(const Reversal& reversal);
[[nodiscard]] std::string describe_conditions(const Evidence& evidence);
[[nodiscard]] std::string describe_accuracy(const Evidence& evidence, const CandidateResult& candidate);

}  // namespace kassay
