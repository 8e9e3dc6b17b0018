// The JSON that a batch leaves: a line for each job, and the summary. docs/batch.md is its reference.
#pragma once

#include "analyse/leaderboard.hpp"
#include "batch/jobs.hpp"
#include "record/verify.hpp"

namespace kassay {

/// The record's one candidate object, with what the batch knows besides. `found` is the record, verified.
[[nodiscard]] std::string result_line(const BatchJob& job, const std::string& device, const fs::path& record,
                                      const Verification& found);

/// In place of a result. `device` is absent unless the job was bound to one.
[[nodiscard]] std::string error_line(const BatchJob& job, const Finding& fault,
                                     const std::optional<std::string>& device = std::nullopt);

/// What a batch needs of a line that it has written.
struct StoredLine {
  BatchJob job;
  /// Absent for an error, which is the job's `fault`.
  std::optional<JobScore> score;
  fs::path record;
};

/// Throws if the text is no such line.
[[nodiscard]] StoredLine parse_stored_line(std::string_view text);

struct BatchSummary {
  fs::path folder;
  std::size_t jobs = 0;
  /// Error lines: for a bad line or problem, and for a harness that kept failing.
  std::size_t unusable = 0;
  std::size_t failed = 0;
  std::optional<std::string> first_error;
  Leaderboard leaderboard;
  /// Why winners are missing from the leaderboard.
  std::vector<std::string> not_measured_afresh;
};

[[nodiscard]] std::string summary_json(const BatchSummary& summary);

/// The options that a folder's results were measured with.
[[nodiscard]] std::string options_json(const std::vector<std::string>& options);

/// An id without the quotes and escapes of JSON.
[[nodiscard]] std::string plain_id(const std::string& id);

}  // namespace kassay
