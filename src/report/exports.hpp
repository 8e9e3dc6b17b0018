// A result for other programs to show.
#pragma once

#include <string>

#include "analyse/result.hpp"

namespace kassay {

enum class Format { html, markdown, csv, junit, traces };

constexpr auto names_of(Format /*tag*/) { return names("html", "markdown", "csv", "junit", "traces"); }

[[nodiscard]] std::string export_report(const Evidence& evidence,
                                        const std::vector<CandidateResult>& candidates, Format format);

}  // namespace kassay
