#include "analyse/decision.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace kassay {
namespace {

std::string advice(const Evidence& evidence, const CaseResult& result) {
  const std::string& rival = evidence.arms[result.rival().arm].name;
  const std::string& quickest =
      evidence.arms[std::ranges::min(result.baselines, {}, &ArmTimes::call_time).arm].name;
  const bool loses_per_call = result.per_call == Verdict::slower;
  switch (result.verdict) {
    case Verdict::faster:
      return loses_per_call ? fmt::format("Use it where launch cost is hidden, and {} elsewhere,", quickest)
                            : "Use it";
    case Verdict::slower:
      if (result.per_call == Verdict::faster)
        return fmt::format("Keep {} where launch cost is hidden, and use it elsewhere,", rival);
      return "Keep " + rival;
    case Verdict::equivalent:
      if (result.per_call == Verdict::faster)
        return fmt::format("Use it to save launch cost (it ties with {} on the device)", rival);
      return loses_per_call ? "Keep " + quickest : fmt::format("It ties with {}", rival);
    default: return "It is undecided";
  }
}

}  // namespace

std::string decision_for(const Evidence& evidence, const std::vector<CaseResult>& cases) {
  using Group = std::pair<std::string, std::vector<std::string>>;
  std::vector<Group> groups;
  for (const CaseResult& result : cases) {
    const std::string text = advice(evidence, result);
    auto group = std::ranges::find(groups, text, &Group::first);
    if (group == groups.end()) group = groups.insert(groups.end(), {text, {}});
    group->second.push_back(evidence.cases[result.index].sizes.name);
  }
  if (groups.size() == 1 && evidence.unfinished_cases.empty())
    return groups.front().first + (cases.size() == 1 ? " for this case." : " for every case.");
  std::vector<std::string> sentences;
  sentences.reserve(groups.size());
  for (const auto& [text, members] : groups)
    sentences.push_back(fmt::format("{} for {}.", text, fmt::join(members, ", ")));
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace kassay
