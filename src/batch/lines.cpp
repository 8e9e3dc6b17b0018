#include "batch/lines.hpp"

#include "base/json.hpp"

namespace kassay {
namespace {

constexpr int schema = 1;

Json line_of(const BatchJob& job) {
  const auto path = [](const fs::path& file) { return file.empty() ? Json() : Json(file.string()); };
  Json line = {{"id", job.id ? Json::parse(*job.id) : Json()},
               {"line", job.line},
               {"job_digest", job.digest},
               {"problem", path(job.problem)},
               {"candidate", path(job.candidate)}};
  if (job.first_record) line["first_record"] = *job.first_record;
  return line;
}

Json score_json(const JobScore& score) {
  Json speedup;
  if (const auto& found = score.speedup)
    speedup = {{"estimate", found->estimate}, {"low", found->low}, {"high", found->high}};
  return {{"id", Json::parse(score.id)}, {"problem", score.problem},
          {"device", score.device},      {"device_name", score.device_name},
          {"verdict", score.verdict},    {"speedup", speedup},
          {"reward", score.reward}};
}

}  // namespace

std::string result_line(const BatchJob& job, const std::string& device, const fs::path& record,
                        const Verification& found) {
  Json line = line_of(job);
  line.update({{"device", device},
               {"device_name", found.evidence.device.name},
               {"reward", reward_of(found.candidates.at(0))},
               {"record", record.string()}});
  line.update(Json::parse(read_file(record / "result.json").value()).at("candidates").at(0));
  return dump(line);
}

std::string error_line(const BatchJob& job, const Finding& fault, const std::optional<std::string>& device) {
  Json line = line_of(job);
  const Json finding = {{"code", fault.code},
                        {"severity", fault.severity},
                        {"observed", fault.observed},
                        {"remedy", fault.remedy}};
  line.update({{"device", device},
               {"reward", nullptr},
               {"record", nullptr},
               {"name", job.candidate.filename().string()},
               {"verdict", "error"},
               {"error", fault.observed},
               {"speedup", nullptr},
               {"decision", nullptr},
               {"findings", Json::array({finding})},
               {"cases", Json::array()}});
  return dump(line);
}

StoredLine parse_stored_line(std::string_view text) {
  const Json line = Json::parse(text, refusing_deep_nesting<Json>);
  const auto word = [&](const char* key) {
    return line.at(key).is_null() ? "" : line.at(key).get<std::string>();
  };
  StoredLine stored{{.line = line.at("line"),
                     .digest = word("job_digest"),
                     .problem = word("problem"),
                     .candidate = word("candidate")}};
  if (!line.at("id").is_null()) stored.job.id = dump(line.at("id"));
  if (line.contains("first_record")) stored.job.first_record = word("first_record");
  if (line.contains("error")) {
    stored.job.fault = {.code = line.at("findings").at(0).at("code"), .observed = word("error")};
    return stored;
  }
  stored.record = word("record");
  stored.score = {stored.job.id.value(),
                  word("problem"),
                  word("device"),
                  word("device_name"),
                  line.at("verdict").get<Verdict>(),
                  std::nullopt,
                  line.at("reward")};
  if (const Json& speedup = line.at("speedup"); !speedup.is_null())
    stored.score->speedup = Speedup{speedup.at("estimate"), speedup.at("low"), speedup.at("high")};
  return stored;
}

std::string summary_json(const BatchSummary& summary) {
  const Leaderboard& board = summary.leaderboard;
  Json devices = Json::array();
  for (const DeviceStanding& one : board.devices) {
    const auto share = [&](std::size_t count) {
      return static_cast<double>(count) / static_cast<double>(one.jobs);
    };
    devices.push_back({{"device", one.device},
                       {"device_name", one.device_name},
                       {"jobs", one.jobs},
                       {"share_correct", share(one.correct)},
                       {"share_faster", share(one.faster)},
                       {"geometric_mean", one.geometric_mean}});
  }
  Json winners = Json::array();
  for (const JobScore& score : board.winners) winners.push_back(score_json(score));
  Json reversals = Json::array();
  for (const Reversal& one : board.reversals) {
    reversals.push_back({{"problem", one.problem},
                         {"id", Json::parse(one.id)},
                         {"rival", one.rival ? Json::parse(*one.rival) : Json()},
                         {"wins_on", one.wins_on},
                         {"loses_on", one.loses_on}});
  }
  const Json json = {{"schema", schema},
                     {"results", (summary.folder / "results.jsonl").string()},
                     {"jobs", summary.jobs},
                     {"errors", summary.unusable + summary.failed},
                     {"threshold", board.threshold},
                     {"devices", devices},
                     {"winners", winners},
                     {"not_measured_afresh", summary.not_measured_afresh},
                     {"reversals", reversals}};
  return dump(json, 2) + "\n";
}

std::string options_json(const std::vector<std::string>& options) {
  return dump({{"kassay_batch", schema}, {"options", options}}) + "\n";
}

std::string plain_id(const std::string& id) {
  return id.starts_with('"') ? Json::parse(id).get<std::string>() : id;
}

}  // namespace kassay
