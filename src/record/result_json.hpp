// The object that --json prints and that a record stores. docs/results.md is its reference.
#pragma once

#include "analyse/result.hpp"
#include "base/files.hpp"

namespace kassay {

[[nodiscard]] std::string result_json(const Evidence& evidence,
                                      const std::vector<CandidateResult>& candidates, const fs::path& record);

/// In place of a result, when the run could not be done.
[[nodiscard]] std::string error_json(std::string_view message);

}  // namespace kassay
