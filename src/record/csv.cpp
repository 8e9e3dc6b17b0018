#include "record/csv.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <functional>

#include "base/text.hpp"

namespace kassay {
namespace {

using Fields = std::vector<std::string_view>;

/// No field has a line break. A quoted one is a name, which is for people: its index is what is read.
void for_rows(std::string_view csv, std::size_t width, const std::function<void(const Fields&)>& read) {
  for (std::size_t number = 1; !csv.empty(); ++number) {
    const std::string_view line = csv.substr(0, csv.find('\n'));
    csv.remove_prefix(std::min(csv.size(), line.size() + 1));
    Fields fields;
    bool is_quoted = false;
    for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
      if (i < line.size() && line[i] == '"') is_quoted = !is_quoted;
      if (i < line.size() && (is_quoted || line[i] != ',')) continue;
      fields.push_back(line.substr(start, i - start));
      start = i + 1;
    }
    try {
      if (fields.size() != width) throw std::invalid_argument("");
      if (number > 1) read(fields);
    } catch (const std::exception&) {
      throw std::invalid_argument(fmt::format("line {} is no row of this record", number));
    }
  }
}

template <class Number>
Number number_in(std::string_view field) {
  Number value{};
  const auto [end, status] = std::from_chars(field.begin(), field.end(), value);
  if (status != std::errc{} || end != field.end() || !std::isfinite(static_cast<double>(value)))
    throw std::invalid_argument("");
  return value;
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : one_line(text)) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string samples_csv(const Evidence& evidence) {
  std::string csv =
      "case,phase,round,turn,role,arm,draw,time_ns,gate_expired,activities,turn_ns,case_index,arm_index,"
      "clock_mhz,sentinel\n";
  std::vector<std::string> arms;
  for (const ArmEvidence& arm : evidence.arms)
    arms.push_back(fmt::format("{},{}", name(arm.role), csv_text(arm.name)));
  for (std::size_t index = 0; index < evidence.cases.size(); ++index) {
    const CaseEvidence& facts = evidence.cases[index];
    if (!facts.measurement) continue;
    const std::string title = csv_text(facts.sizes.name);
    for (const Sample& sample : facts.measurement->samples) {
      fmt::format_to(std::back_inserter(csv), "{},{},{},{},{},{},{},{:d},{},{},{},{},{},{}\n", title,
                     name(sample.phase), sample.round, sample.turn, arms[sample.arm], sample.draw,
                     sample.time.count(), sample.gate_expired,
                     sample.activities ? std::to_string(*sample.activities) : "", sample.turn_time.count(),
                     index, sample.arm, sample.clock_mhz ? fmt::to_string(*sample.clock_mhz) : "",
                     sample.sentinel ? name(*sample.sentinel) : "");
    }
  }
  return csv;
}

void read_samples(std::string_view csv, Evidence& evidence) {
  for_rows(csv, 15, [&](const Fields& row) {
    const auto whole = number_in<std::size_t>;
    std::vector<Sample>& samples = evidence.cases.at(whole(row[11])).measurement.value().samples;
    const Sample sample{
        .phase = from_name<Phase>(row[1]).value(),
        .round = whole(row[2]),
        .turn = whole(row[3]),
        .arm = whole(row[12]),
        .draw = whole(row[6]),
        .time = Nanos(number_in<double>(row[7])),
        .gate_expired = row[8] == "1",
        .activities = row[9].empty() ? std::nullopt : std::optional(whole(row[9])),
        .turn_time = Nanos(number_in<double>(row[10])),
        .clock_mhz = row[13].empty() ? std::nullopt : std::optional(number_in<double>(row[13])),
        .sentinel = from_name<Sentinel>(row[14])};
    if (!row[14].empty() && !sample.sentinel) throw std::invalid_argument("");
    if (sample.arm >= evidence.arms.size() || sample.round > samples.size()) throw std::invalid_argument("");
    samples.push_back(sample);
  });
}

std::string scores_csv(const Evidence& evidence) {
  std::string csv = "role,arm,example,score,arm_index\n";
  for (std::size_t arm = 0; arm < evidence.arms.size(); ++arm) {
    std::size_t example = 0;
    for (const double score : evidence.task->scores[arm]) {
      fmt::format_to(std::back_inserter(csv), "{},{},{},{},{}\n", name(evidence.arms[arm].role),
                     csv_text(evidence.arms[arm].name), example++, score, arm);
    }
  }
  return csv;
}

void read_scores(std::string_view csv, Evidence& evidence) {
  TaskEvidence& task = evidence.task.value();
  task.scores.resize(evidence.arms.size());
  for_rows(csv, 5, [&](const Fields& row) {
    task.scores.at(number_in<std::size_t>(row[4])).push_back(number_in<double>(row[3]));
  });
  for (std::size_t arm = 0; arm < evidence.arms.size() && !evidence.cases.empty(); ++arm) {
    if (evidence.arms[arm].qualified && task.scores[arm].size() != task.examples)
      throw std::invalid_argument("it lacks some examples");
  }
}

}  // namespace kassay
