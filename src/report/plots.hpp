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

/// The two arms' clocks after each timed turn. Empty where the device does not tell them.
[[nodiscard]] std::string clock_plot(const Measurement& measurement, const CaseResult& result);

/// Each case's rate against its flops for a byte, under the device's ceilings. Without flops, or a peak for
/// them, it shows each case's bandwidth against its traffic. Empty where there are no ceilings.
[[nodiscard]] std::string roofline_plot(const Evidence& evidence, const CandidateResult& candidate);

}  // namespace kassay
