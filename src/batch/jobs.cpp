#include "batch/jobs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include <climits>
#include <cstring>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "process/interrupt.hpp"

namespace kassay {
namespace {

constexpr int patience_ms = 50;
constexpr std::size_t max_id_bytes = 1024;
constexpr std::size_t digest_letters = 16;

Json parse_object(std::string_view text) {
  if (text.size() > max_job_line_bytes)
    throw std::invalid_argument("it is longer than " + format_bytes(max_job_line_bytes));
  try {
    Json json = Json::parse(text, refusing_deep_nesting<Json>);
    if (json.is_object()) return json;
  } catch (const Json::parse_error& error) {
    throw std::invalid_argument(fmt::format("it is not JSON in UTF-8, at byte {}", error.byte));
  }
  throw std::invalid_argument("it is not a JSON object");
}

std::string id_in(const Json& json) {
  const Json id = json.value("id", Json());
  const std::string text = id.is_string() ? id.get<std::string>() : "";
  if (!id.is_number_integer() && text.empty())
    throw std::invalid_argument("it needs an \"id\", which is a string or an integer");
  if (text.size() > max_id_bytes)
    throw std::invalid_argument(fmt::format("its id is longer than {} bytes", max_id_bytes));
  return dump(id);
}

std::string path_in(const Json& json, const char* key) {
  const Json value = json.value(key, Json());
  std::string path = value.is_string() ? value.get<std::string>() : "";
  if (path.empty() || path.size() >= PATH_MAX ||
      path.find_first_of(std::string_view("\0\n", 2)) != std::string::npos)
    throw std::invalid_argument(fmt::format("it needs a \"{}\", which is the path of a file", key));
  return path;
}

/// One spelling for one file. The file's own name is kept, since it says what kind of file it is.
fs::path resolved(const fs::path& written, const fs::path& folder) {
  std::error_code error;
  const bool is_here = !fs::exists(folder / written, error) && fs::exists(written, error);
  const fs::path path = fs::absolute(is_here ? written : folder / written);
  const fs::path parent = fs::canonical(path.parent_path(), error);
  return error ? path : parent / path.filename();
}

std::optional<Finding> absence_of(const fs::path& file, std::string_view what) {
  std::error_code ignored;
  if (fs::exists(file, ignored)) return std::nullopt;
  return Finding{"job.unusable", Severity::error, fmt::format("{}: no such {} file", file.string(), what),
                 "give a path from the jobs file's folder, or an absolute one"};
}

}  // namespace

BatchJob parse_job(std::string_view text, std::size_t line, const fs::path& folder) {
  BatchJob job{.line = line, .digest = sha256(text).substr(0, digest_letters)};
  try {
    const Json json = parse_object(text);
    job.id = id_in(json);
    const std::string problem = path_in(json, "problem");
    const std::string candidate = path_in(json, "candidate");
    job.digest = sha256(*job.id + '\0' + problem + '\0' + candidate).substr(0, digest_letters);
    job.problem = resolved(problem, folder);
    job.candidate = resolved(candidate, folder);
    job.fault = absence_of(job.problem, "problem");
    if (!job.fault) job.fault = absence_of(job.candidate, "candidate");
  } catch (const std::exception& error) {
    job.fault = {"job.malformed", Severity::error, fmt::format("line {}: {}", line, error.what()),
                 R"(write one object on each line: {"id": ..., "problem": ..., "candidate": ...})"};
  }
  return job;
}

JobReader::JobReader(const fs::path& file)
    // Opening a named pipe would otherwise wait for its writer, deaf to Ctrl-C.
    : file_(file == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (!file_) throw UsageError(fmt::format("{}: {}", file.string(), std::strerror(errno)));
  if (file == "-") return;
  if (fs::is_directory(file)) throw UsageError(file.string() + ": the jobs must be a file");
  if (fs::is_regular_file(file)) folder_ = file.parent_path();
}

std::optional<BatchJob> JobReader::next() {
  const auto text = next_line();
  return text ? std::optional(parse_job(*text, number_, folder_)) : std::nullopt;
}

std::optional<std::size_t> JobReader::count() {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const off_t start = lseek(file_.get(), 0, SEEK_CUR);
  std::size_t jobs = 0;
  while (!has_ended()) jobs += next_line() ? 1 : 0;
  lseek(file_.get(), start, SEEK_SET);
  number_ = 0;
  has_ended_ = follows_carriage_return_ = false;
  return jobs;
}

std::optional<std::string> JobReader::next_line() {
  while (start_ < buffer_.size() || fill() || (has_ended_ && !line_.empty())) {
    if (std::exchange(follows_carriage_return_, false) && buffer_[start_] == '\n') ++start_;
    const std::size_t end = std::min(buffer_.find_first_of("\r\n", start_), buffer_.size());
    line_.append(buffer_, start_, std::min(end - start_, max_job_line_bytes + 1 - line_.size()));
    start_ = std::min(end + 1, buffer_.size());
    if (end == buffer_.size() && !has_ended_) continue;
    follows_carriage_return_ = buffer_[end] == '\r';

    std::string text = std::exchange(line_, {});
    if (++number_ == 1 && (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")))
      throw UsageError("the jobs are in UTF-16; save them as UTF-8");
    if (text.size() > max_job_line_bytes) return text;
    if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark)) text.erase(0, mark.size());
    if (!trim(text).empty()) return text;
  }
  return std::nullopt;
}

bool JobReader::fill() {
  throw_if_interrupted();
  if (pollfd readable{file_.get(), POLLIN, 0}; has_ended_ || poll(&readable, 1, patience_ms) <= 0)
    return false;
  buffer_.resize(max_job_line_bytes);
  const ssize_t count = read(file_.get(), buffer_.data(), buffer_.size());
  if (count < 0 && errno != EAGAIN && errno != EINTR) throw_errno("reading the jobs");
  buffer_.resize(std::max<ssize_t>(count, 0));
  start_ = 0;
  has_ended_ = count == 0;
  return count > 0;
}

}  // namespace kassay
