#pragma once

#include <string>

#include "analyse/result.hpp"

namespace kassay {

/// One page that loads nothing and runs no script.
[[nodiscard]] std::string html_report(const Evidence& evidence,
                                      const std::vector<CandidateResult>& candidates);

}  // namespace kassay
