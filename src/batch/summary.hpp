#pragma once

#include "batch/lines.hpp"

namespace kassay {

/// The leaderboard, for a terminal.
[[nodiscard]] std::string summary_report(const BatchSummary& summary);

}  // namespace kassay
