// The lines of a jobs file. docs/batch.md is the format's reference.
#pragma once

#include "base/fd.hpp"
#include "base/files.hpp"
#include "base/finding.hpp"

namespace kassay {

constexpr std::size_t max_job_line_bytes = 64 << 10;

struct BatchJob {
  /// Counted from 1, with blank lines.
  std::size_t line = 0;
  /// As JSON text, of a string or an integer. Absent if the line has none that is its own.
  std::optional<std::string> id;
  /// Tells whether a later batch means the same job.
  std::string digest;
  /// Both are absolute.
  fs::path problem;
  fs::path candidate;
  /// Why it cannot be judged.
  std::optional<Finding> fault;
  /// For a winner, the record that made it one.
  std::optional<std::string> first_record;
};

/// A relative path is looked for in `folder`, and then in the working directory.
[[nodiscard]] BatchJob parse_job(std::string_view text, std::size_t line, const fs::path& folder);

/// Reads a file, or standard input for "-", and never waits long for a writer.
class JobReader {
 public:
  explicit JobReader(const fs::path& file);

  /// Absent at the end, and while a pipe has no whole line.
  [[nodiscard]] std::optional<BatchJob> next();
  [[nodiscard]] bool has_ended() const { return has_ended_ && start_ == buffer_.size() && line_.empty(); }

  /// The number of jobs in a regular file. Call before `next`.
  [[nodiscard]] std::optional<std::size_t> count();

 private:
  std::optional<std::string> next_line();
  bool fill();

  Fd file_;
  fs::path folder_;
  std::string buffer_;
  std::size_t start_ = 0;
  /// What there is of the next line, up to one byte past the limit.
  std::string line_;
  std::size_t number_ = 0;
  bool follows_carriage_return_ = false;
  bool has_ended_ = false;
};

}  // namespace kassay
