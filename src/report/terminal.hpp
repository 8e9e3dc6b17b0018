#pragma once

#include "analyse/result.hpp"
#include "base/files.hpp"

namespace kassay {

enum class Colour { none, ansi };

/// The verdicts first, then each candidate's cases and findings, then what they hold under.
[[nodiscard]] std::string terminal_report(const Evidence& evidence,
                                          const std::vector<CandidateResult>& candidates,
                                          const fs::path& record, Colour colour);

}  // namespace kassay
