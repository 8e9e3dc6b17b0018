// A batch's folder, which is all of its state: a job is done when its line is there, with its line break.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "batch/lines.hpp"

namespace kassay {

/// Confinement hides a folder of this name whole.
[[nodiscard]] inline fs::path records_in(const fs::path& folder) { return folder / "kassay-records"; }

/// Makes the folder, and holds it for as long as the descriptor is open. Throws a UsageError if another batch
/// has it, or if its results were measured with other options.
[[nodiscard]] Fd claim_folder(const fs::path& folder, const std::vector<std::string>& options);

/// A source that differs from the one in the line's record. What was only cleared away does not count.
[[nodiscard]] std::optional<fs::path> changed_since(const StoredLine& line, const fs::path& folder);

/// A file of lines that only grows. Safe to use from several threads.
class Ledger {
 public:
  enum class Errors { keep, forget };

  /// Cuts off a line that a kill left unfinished.
  Ledger(fs::path path, Errors errors);

  /// Notes that a job was read, and returns the line that an earlier batch wrote for it, if any. A job whose
  /// id is another's, or whose files have changed since its result, loses the id and gets a fault.
  [[nodiscard]] std::optional<std::string> admit(BatchJob& job);

  void append(const std::string& line);
  void for_each(const std::function<void(StoredLine)>& visit) const;

 private:
  struct Entry {
    std::string digest;
    std::size_t offset = 0;
    /// 0 unless an earlier batch wrote it.
    std::size_t bytes = 0;
    bool is_admitted = false;
  };

  void scan(const std::function<void(const std::string&, StoredLine)>& visit) const;
  void forget_errors() const;
  [[nodiscard]] std::optional<std::string> text_of(const Entry& entry) const;

  fs::path path_;
  Fd file_;
  std::mutex writing_;
  std::map<std::string, Entry> by_id_;
  std::multimap<std::string, Entry> without_id_;
};

}  // namespace kassay
