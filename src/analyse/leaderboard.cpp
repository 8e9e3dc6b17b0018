#include "analyse/leaderboard.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace kassay {
namespace {

/// The fresh scores of each job, by its id.
using Afresh = std::map<std::string, std::vector<const JobScore*>>;

const JobScore* that_counts(const JobScore& first, const Afresh& afresh) {
  const JobScore* counted = &first;
  if (!afresh.contains(first.id)) return counted;
  for (const JobScore* fresh : afresh.at(first.id)) {
    if (fresh->verdict == Verdict::rejected) return fresh;
    if (fresh->device == first.device) counted = fresh;
  }
  return counted;
}

std::vector<DeviceStanding> standings_of(std::span<const JobScore> first, const Afresh& afresh,
                                         double threshold) {
  std::map<std::pair<std::string, std::string>, std::vector<const JobScore*>> by_device;
  for (const JobScore& score : first)
    by_device[{score.device, score.device_name}].push_back(that_counts(score, afresh));
  std::vector<DeviceStanding> standings;
  for (const auto& [device, scores] : by_device) {
    DeviceStanding standing{device.first, device.second, scores.size()};
    double logs = 0;
    for (const JobScore* score : scores) {
      if (score->verdict == Verdict::rejected) continue;
      ++standing.correct;
      standing.faster += score->verdict == Verdict::faster && score->reward > threshold ? 1 : 0;
      logs += std::log(score->reward);
    }
    if (standing.correct > 0)
      standing.geometric_mean = std::exp(logs / static_cast<double>(standing.correct));
    standings.push_back(standing);
  }
  return standings;
}

bool beats(const JobScore& score, const JobScore& rival) {
  return score.speedup && rival.speedup && score.reward > rival.speedup->high;
}

}  // namespace

std::vector<Reversal> reversals_among(std::span<const JobScore> scores) {
  using Pair = std::pair<std::string, std::optional<std::string>>;
  std::map<Pair, std::string> wins;
  std::map<Pair, std::string> losses;
  for (const JobScore& score : scores) {
    if (score.verdict == Verdict::faster) wins.try_emplace({score.id, std::nullopt}, score.device);
    if (score.verdict == Verdict::slower) losses.try_emplace({score.id, std::nullopt}, score.device);
    for (const JobScore& rival : scores) {
      if (rival.device != score.device || rival.id <= score.id) continue;
      if (beats(score, rival)) wins.try_emplace({score.id, rival.id}, score.device);
      if (beats(rival, score)) losses.try_emplace({score.id, rival.id}, score.device);
    }
  }
  std::vector<Reversal> reversals;
  for (const auto& [pair, device] : wins) {
    if (losses.contains(pair))
      reversals.push_back({scores.front().problem, pair.first, pair.second, device, losses.at(pair)});
  }
  return reversals;
}

double credit_for(Verdict verdict, const Speedup& speedup) {
  return verdict == Verdict::faster ? speedup.low : std::min(speedup.low, 1.0);
}

double reward_of(const CandidateResult& candidate) {
  if (candidate.verdict == Verdict::rejected || candidate.cases.empty()) return 0;
  double logs = 0;
  for (const CaseResult& result : candidate.cases) {
    const Comparison& found = result.comparison;
    // One preemption lowers an honest kernel's totals, so they get the benefit of their noise until they
    // contradict the median.
    const double by_totals = found.verdict == found.claim ? found.totals.high : found.totals.low;
    logs += std::log(std::min(credit_for(result.verdict, found.speedup), by_totals));
  }
  return std::exp(logs / static_cast<double>(candidate.cases.size()));
}

std::vector<std::size_t> choose_winners(std::span<const JobScore> scores, std::size_t per_problem) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> fields;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (scores[i].verdict == Verdict::faster) fields[{scores[i].problem, scores[i].device_name}].push_back(i);
  }
  std::vector<std::size_t> winners;
  for (auto& [key, field] : fields) {
    std::ranges::stable_sort(field, std::greater{}, [&](std::size_t i) { return scores[i].reward; });
    field.resize(std::min(field.size(), per_problem));
    winners.insert(winners.end(), field.begin(), field.end());
  }
  return winners;
}

Leaderboard leaderboard_of(std::span<const JobScore> first, std::vector<JobScore> fresh, double threshold) {
  std::ranges::stable_sort(fresh, [](const JobScore& one, const JobScore& other) {
    return std::tie(one.problem, one.device, other.reward) <
           std::tie(other.problem, other.device, one.reward);
  });
  Afresh afresh;
  for (const JobScore& score : fresh) afresh[score.id].push_back(&score);
  Leaderboard board{threshold, standings_of(first, afresh, threshold)};
  for (auto begin = fresh.begin(); begin != fresh.end();) {
    const auto end =
        std::find_if(begin, fresh.end(), [&](const JobScore& one) { return one.problem != begin->problem; });
    std::ranges::move(reversals_among({begin, end}), std::back_inserter(board.reversals));
    begin = end;
  }
  board.winners = std::move(fresh);
  return board;
}

}  // namespace kassay
