#include "judge/foreign.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "judge/exhibits.hpp"

namespace kassay {
namespace {

Json inquire(Worker& source, std::string question) {
  return Json::parse(source.ask(Inquire{std::move(question)}).declarations);
}

void exhibit_files(Provenance& provenance, const Json& answer) {
  for (const Json& file : answer.at("files")) exhibit_python(provenance, file.get<std::string>());
}

}  // namespace

bool is_foreign(const fs::path& file) {
  return std::ranges::count(names(".yml", ".yaml", ".json"), lowercase(file.extension().string())) > 0;
}

void adopt_foreign(Contest& contest) {
  Evidence& evidence = contest.evidence;
  Worker& source = *contest.source->worker();
  const Json problem = inquire(source, "problem");
  evidence.problem_name = problem.at("name").get<std::string>();
  exhibit_files(evidence.provenance, problem);

  ForeignEvidence& foreign = evidence.foreign.emplace();
  foreign.format = problem.at("format").get<ForeignFormat>();

  for (CaseEvidence& facts : std::exchange(evidence.cases, {})) {
    const Json answer = inquire(source, fmt::format("case {}", facts.sizes.index));
    exhibit_files(evidence.provenance, answer);
    foreign.cases.push_back({facts.sizes.name, answer.at("workload").get<std::string>()});
    if (answer.at("timed").get<bool>()) {
      evidence.cases.push_back(std::move(facts));
    } else {
      evidence.edge_cases.push_back({{facts.sizes.name, facts.sizes.index}});
    }
  }
}

Ruling ask_for_ruling(Worker& source, const Case& sizes) {
  const Json answer = inquire(source, "ruling");
  return Ruling{sizes.name, answer.at("passes").get<bool>(), answer.at("reason").get<std::string>(),
                dump(answer.at("correctness"))};
}

}  // namespace kassay
