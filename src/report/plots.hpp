// Plots as inline SVG. Their colours and fonts come from the page's style sheet.
#pragma once

#include <string>

#include "analyse/result.hpp"

namespace kassay {

/// Each case's speedup with its interval, beside the margin.
[[nodiscard]] std::string speedup_plot(const Evidence& evidence, const CandidateResult& candidate);

/// How the candidate's and the fastest baseline's timed calls are distributed.
[[nodiscard]] std::string distribution_plot(const Measurement& measurement, const CaseResult& result);

/// The same calls in the order in which they ran, where drift and disturbances show.
[[nodiscard]] std::string history_plot(const Measurement& measurement, const CaseResult& result);

}  // namespace kassay
