#include "record/record.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "record/csv.hpp"
#include "record/evidence_json.hpp"
#include "record/result_json.hpp"
#include "report/terminal.hpp"

namespace kassay {
namespace {

/// Without a trailing slash, so that it has a parent.
fs::path folder_path(const fs::path& record) {
  const fs::path path = fs::weakly_canonical(fs::absolute(record));
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace

fs::path default_record_path(const fs::path& problem) {
  // Native problems tend to be called problem.toml, in a folder with a better name.
  const fs::path title = problem.stem() == "problem"
                             ? fs::absolute(problem).lexically_normal().parent_path().filename()
                             : problem.stem();
  return fs::path("kassay-records") / fmt::format("{}-{:%Y%m%d-%H%M%S}-{}", title.string().substr(0, 100),
                                                  fmt::gmtime(std::time(nullptr)),
                                                  Secret::random().text().substr(0, 4));
}

void require_free_record_path(const fs::path& record) {
  try {
    if (fs::exists(record) && !(fs::is_directory(record) && fs::is_empty(record))) {
      throw UsageError(fmt::format("{} exists, and a record never replaces anything; choose another --out",
                                   record.string()));
    }
    fs::path existing = folder_path(record).parent_path();
    while (!fs::exists(existing)) existing = existing.parent_path();
    const TemporaryFolder probe(existing);
  } catch (const UsageError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("the record cannot be written to {} ({}); choose another --out",
                                 record.string(), error.what()));
  }
}

void write_record(const fs::path& record, const Evidence& evidence,
                  const std::vector<CandidateResult>& candidates) {
  const fs::path target = folder_path(record);
  const TemporaryFolder aside(target.parent_path());
  const fs::path folder = aside.path() / "record";  // made with the user's umask, unlike its parent
  std::map<std::string, std::string> hashes;
  const auto store = [&](const std::string& file, std::string_view bytes) {
    fs::create_directories((folder / file).parent_path());
    write_file(folder / file, bytes);
    hashes[file] = sha256(bytes);
  };
  store("result.json", result_json(evidence, candidates, record));
  store("report.txt", terminal_report(evidence, candidates, record, Colour::none));
  store("evidence.json", evidence_json(evidence));
  store("samples.csv", samples_csv(evidence));
  if (evidence.task) store("scores.csv", scores_csv(evidence));
  for (const Exhibit& exhibit : evidence.provenance.exhibits) {
    if (exhibit.stored_as) store(*exhibit.stored_as, exhibit.bytes);
  }
  write_file(folder / "manifest.json", manifest_json(record_format, hashes));
  fs::rename(folder, target);
}

}  // namespace kassay
