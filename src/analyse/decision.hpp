#pragma once

#include "analyse/result.hpp"

namespace kassay {

/// Such as "Use it for n=4096. Keep eager for n=16."
[[nodiscard]] std::string decision_for(const Evidence& evidence, const std::vector<CaseResult>& cases);

}  // namespace kassay
