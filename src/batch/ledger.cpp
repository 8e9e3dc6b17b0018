#include "batch/ledger.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cstring>
#include <fstream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "judge/exhibits.hpp"
#include "record/evidence_json.hpp"

namespace kassay {

Fd claim_folder(const fs::path& folder, const std::vector<std::string>& options) {
  const fs::path file = folder / "batch.json";
  std::error_code error;
  const auto size = fs::file_size(folder / "results.jsonl", error);
  const bool has_results = !error && size > 0;
  if (has_results && !fs::exists(file))
    throw UsageError(
        fmt::format("{} holds a results.jsonl that is not a batch's; choose another --out", folder.string()));
  fs::create_directories(folder, error);
  Fd lock(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) {
    throw UsageError(fmt::format("the results cannot be written to {} ({}); choose another --out",
                                 folder.string(), error ? error.message() : std::strerror(errno)));
  }
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_errno("locking " + file.string());
    throw UsageError(
        fmt::format("another batch is running in {}; wait for it, or choose another --out", folder.string()));
  }
  const std::string wanted = options_json(options);
  if (!has_results) write_file(file, wanted);
  if (const std::string found = read_file(file).value_or(""); found != wanted) {
    throw UsageError(
        fmt::format("the results in {} were measured with other options; repeat them, or choose another "
                    "--out\nthen: {}\nnow:  {}",
                    folder.string(), trim(found), trim(wanted)));
  }
  return lock;
}

std::optional<fs::path> changed_since(const StoredLine& line, const fs::path& folder) {
  const fs::path file = records_in(folder) / line.record.filename() / "evidence.json";
  const auto text = line.score ? read_file(file) : std::nullopt;
  if (!text) return std::nullopt;
  Provenance provenance;
  try {
    provenance = parse_evidence(*text).provenance;
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{} is damaged; delete its folder: {}", file.string(), error.what()));
  }
  for (const fs::path& source : changed_sources(provenance)) {
    if (std::error_code ignored; fs::exists(source, ignored)) return source;
  }
  return std::nullopt;
}

Ledger::Ledger(fs::path path, Errors errors) : path_(std::move(path)) {
  if (errors == Errors::forget) forget_errors();
  file_ = Fd(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_) throw_errno("opening " + path_.string());
  std::size_t offset = 0;
  scan([&](const std::string& text, const StoredLine& stored) {
    const Entry entry{stored.job.digest, offset, text.size()};
    offset += text.size() + 1;
    if (stored.job.id) {
      by_id_.emplace(*stored.job.id, entry);
    } else {
      without_id_.emplace(entry.digest, entry);
    }
  });
  fs::resize_file(path_, offset);
}

std::optional<std::string> Ledger::admit(BatchJob& job) {
  if (job.id) {
    Entry& entry = by_id_.try_emplace(*job.id, Entry{job.digest}).first->second;
    if (entry.digest == job.digest && !std::exchange(entry.is_admitted, true)) {
      auto line = text_of(entry);
      const auto changed = line ? changed_since(parse_stored_line(*line), path_.parent_path()) : std::nullopt;
      if (!changed) return line;
      job.fault = {"job.changed", Severity::error,
                   fmt::format("line {}: {} has changed since the job {} got its result", job.line,
                               changed->string(), *job.id),
                   "give the job a new id, or choose another --out"};
    } else {
      job.fault = {"job.duplicate_id", Severity::error,
                   fmt::format("line {}: the id {} belongs to an earlier job", job.line, *job.id),
                   "give it an id of its own; if it mends a job that had an error, pass --retry-errors"};
    }
    job.id.reset();
  }
  const auto earlier = without_id_.extract(job.digest);
  return earlier ? text_of(earlier.mapped()) : std::nullopt;
}

void Ledger::append(const std::string& line) {
  const std::scoped_lock lock(writing_);
  const off_t end = lseek(file_.get(), 0, SEEK_END);
  const std::string text = line + '\n';
  for (std::string_view left = text; !left.empty();) {
    const ssize_t count = write(file_.get(), left.data(), left.size());
    if (count < 0) {
      const std::string cause = std::strerror(errno);
      fs::resize_file(path_, end);  // or another device's line could follow half of this one
      throw HarnessError(fmt::format("writing {}: {}", path_.string(), cause));
    }
    left.remove_prefix(count);
  }
}

void Ledger::for_each(const std::function<void(StoredLine)>& visit) const {
  scan([&](const std::string& /*text*/, StoredLine stored) { visit(std::move(stored)); });
}

void Ledger::scan(const std::function<void(const std::string&, StoredLine)>& visit) const {
  std::ifstream file(path_, std::ios::binary);
  std::size_t number = 1;
  for (std::string text; std::getline(file, text) && !file.eof(); ++number) {
    StoredLine stored;
    try {
      stored = parse_stored_line(text);
    } catch (const std::exception&) {
      throw UsageError(
          fmt::format("{}: line {} is not one that a batch wrote; delete it", path_.string(), number));
    }
    visit(text, std::move(stored));
  }
  if (file.bad()) throw_errno("reading " + path_.string());
}

void Ledger::forget_errors() const {
  const TemporaryFolder aside(path_.parent_path());
  const fs::path made = aside.path() / "kept";
  std::ofstream kept(made, std::ios::binary);
  scan([&](const std::string& text, const StoredLine& stored) {
    if (stored.score) kept << text << '\n';
  });
  kept.close();
  if (!kept) throw_errno("writing " + made.string());
  fs::rename(made, path_);
}

std::optional<std::string> Ledger::text_of(const Entry& entry) const {
  if (entry.bytes == 0) return std::nullopt;
  std::string text(entry.bytes, '\0');
  if (pread(file_.get(), text.data(), text.size(), static_cast<off_t>(entry.offset)) != std::ssize(text))
    throw_errno("reading " + path_.string());
  return text;
}

}  // namespace kassay
