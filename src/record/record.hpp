// The folder of evidence that a run leaves.
#pragma once

#include <string_view>

#include "analyse/result.hpp"
#include "base/files.hpp"

namespace kassay {

constexpr int record_format = 1;

/// A new name under ./kassay-records.
[[nodiscard]] fs::path default_record_path(const fs::path& problem);

/// Refuses, before a long run, a place that is taken or that cannot be written.
void require_free_record_path(const fs::path& record);

/// The folder appears whole, and never replaces one that holds anything.
void write_record(const fs::path& record, const Evidence& evidence,
                  const std::vector<CandidateResult>& candidates);

}  // namespace kassay
