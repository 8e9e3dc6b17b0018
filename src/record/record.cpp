#include "record/record.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/errors.hpp"

namespace kassay {
namespace {

/// Quoted, and kept from being read as a formula by a spreadsheet.
std::string csv_text(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string samples_csv(const Evidence& evidence) {
  std::string csv = "case,phase,round,turn,role,arm,draw,time_ns,gate_expired,activities,turn_ns\n";
  for (const CaseEvidence& facts : evidence.cases) {
    if (!facts.measurement) continue;
    for (const Sample& sample : facts.measurement->samples) {
      const ArmEvidence& arm = evidence.arms[sample.arm];
      fmt::format_to(std::back_inserter(csv), "{},{},{},{},{},{},{},{},{:d},{},{}\n",
                     csv_text(facts.sizes.name), name(sample.phase), sample.round, sample.turn,
                     name(arm.role), csv_text(arm.name), sample.draw, sample.time.count(),
                     sample.gate_expired, sample.activities ? std::to_string(*sample.activities) : "",
                     sample.turn_time.count());
    }
  }
  return csv;
}

std::string scores_csv(const Evidence& evidence) {
  std::string csv = "role,arm,example,score\n";
  for (std::size_t arm = 0; arm < evidence.arms.size(); ++arm) {
    std::size_t example = 0;
    for (const double score : evidence.task->scores[arm]) {
      fmt::format_to(std::back_inserter(csv), "{},{},{},{}\n", name(evidence.arms[arm].role),
                     csv_text(evidence.arms[arm].name), example++, score);
    }
  }
  return csv;
}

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

void write_record(const fs::path& record, const Evidence& evidence, std::string_view result_json,
                  std::string_view report) {
  const fs::path target = folder_path(record);
  const TemporaryFolder aside(target.parent_path());
  const fs::path folder = aside.path() / "record";  // made with the user's umask, unlike its parent
  fs::create_directory(folder);
  write_file(folder / "result.json", result_json);
  write_file(folder / "report.txt", report);
  write_file(folder / "samples.csv", samples_csv(evidence));
  if (evidence.task) write_file(folder / "scores.csv", scores_csv(evidence));
  fs::rename(folder, target);
}

}  // namespace kassay
