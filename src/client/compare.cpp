// This file is a library of its own, so that a user's program links none of kassay's dependencies.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <kassay/compare.hpp>
#include <system_error>

#include "base/fd.hpp"
#include "base/json.hpp"

namespace kassay::client {

constexpr auto names_of(Verdict /*tag*/) {
  return names("faster", "slower", "equivalent", "mixed", "inconclusive", "qualified", "rejected");
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Speedup, estimate, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, code, severity, observed, remedy)

static void from_json(const nlohmann::json& json, Case& one) {
  json.at("name").get_to(one.name);
  json.at("verdict").get_to(one.verdict);
  json.at("speedup").get_to(one.speedup);
  json.at("time_us").get_to(one.time);
}

static void from_json(const nlohmann::json& json, Candidate& one) {
  json.at("name").get_to(one.name);
  json.at("verdict").get_to(one.verdict);
  json.at("speedup").get_to(one.speedup);
  json.at("findings").get_to(one.findings);
  json.at("cases").get_to(one.cases);
}

namespace {

struct Ending {
  std::string output;
  int status = 0;
};

[[noreturn]] void fail(const std::string& doing, int error) {
  throw HarnessError(doing + ": " + std::generic_category().message(error));
}

Ending run_to_end(std::vector<std::string> words) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("making a pipe", errno);
  const Fd reading(ends[0]);
  Fd writing(ends[1]);
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, writing.get(), STDOUT_FILENO);
  pid_t judge = 0;
  const int error = posix_spawnp(&judge, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("starting " + words[0], error);
  writing = Fd();

  Ending ending;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(reading.get(), chunk.data(), chunk.size()))) > 0;)
    ending.output.append(chunk.data(), static_cast<std::size_t>(count));
  if (TEMP_FAILURE_RETRY(waitpid(judge, &ending.status, 0)) != judge) fail("waiting for " + words[0], errno);
  return ending;
}

Result run(const std::string& command, const Job& job) {
  std::vector<std::string> words = {job.program, command, "--json"};
  words.insert(words.end(), job.options.begin(), job.options.end());
  words.insert(words.end(), {"--", job.problem});
  words.insert(words.end(), job.candidates.begin(), job.candidates.end());
  const Ending ending = run_to_end(std::move(words));

  const auto json = nlohmann::json::parse(ending.output, nullptr, /*allow_exceptions=*/false);
  const int code = WIFEXITED(ending.status) ? WEXITSTATUS(ending.status) : -1;
  if (code < 0 || code > 1 || !json.contains("record")) {
    const std::string cause = json.contains("error") ? json["error"].get<std::string>()
                                                     : "kassay gave no result; its standard error says why";
    if (code == 2) throw UsageError(cause);
    throw HarnessError(cause);
  }
  Result result{json.at("candidates"), std::filesystem::absolute(json.at("record").get<std::string>()), "",
                ending.output};
  std::getline(std::ifstream(result.record / "report.txt"), result.report, '\0');
  return result;
}

}  // namespace

Result compare(const Job& job) { return run("compare", job); }
Result check(const Job& job) { return run("check", job); }

}  // namespace kassay::client
