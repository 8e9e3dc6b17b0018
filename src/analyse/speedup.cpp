#include "analyse/speedup.hpp"

#include <algorithm>
#include <cmath>

namespace kassay {
namespace {

/// A call with no device work reads as zero, which has no logarithm.
double positive(Nanos time) { return std::max(time.count(), 1.0); }

std::optional<Speedup> median_speedup(const Series& candidate, const Series& baseline, double alpha) {
  std::vector<double> logs;
  for (std::size_t i = 0; i < candidate.size(); ++i) {
    if (candidate[i].was_repeated) continue;
    logs.push_back(std::log(positive(baseline.at(i).mean()) / positive(candidate[i].mean())));
  }
  const auto interval = median_interval(logs, alpha);
  if (!interval) return std::nullopt;
  return Speedup{std::exp(median(logs)), std::exp(interval->low), std::exp(interval->high)};
}

/// The standard error of a ratio of sums, by the delta method over paired rounds.
Speedup ratio_of_totals(const Series& candidate, const Series& baseline) {
  double candidate_total = 0;
  double baseline_total = 0;
  for (std::size_t i = 0; i < candidate.size(); ++i) {
    candidate_total += positive(candidate[i].total);
    baseline_total += positive(baseline[i].total);
  }
  double variance = 0;
  for (std::size_t i = 0; i < candidate.size(); ++i) {
    variance += std::pow(
        positive(baseline[i].total) / baseline_total - positive(candidate[i].total) / candidate_total, 2);
  }
  const double ratio = baseline_total / candidate_total;
  const double noise = std::exp(2 * std::sqrt(variance));
  return {ratio, ratio / noise, ratio * noise};
}

Speedup least(std::span<const Speedup> speedups) {
  return {std::ranges::min(speedups, {}, &Speedup::estimate).estimate,
          std::ranges::min(speedups, {}, &Speedup::low).low,
          std::ranges::min(speedups, {}, &Speedup::high).high};
}

/// Whether no value in `totals` is compatible with the claim.
bool contradicts(Interval totals, Verdict claim, double margin) {
  const double win = 1 + margin;
  switch (claim) {
    case Verdict::faster: return totals.high < win;
    case Verdict::slower: return totals.low > 1 / win;
    case Verdict::equivalent: return totals.low > win || totals.high < 1 / win;
    default: return false;
  }
}

}  // namespace

double Speedup::resolution() const { return std::sqrt(high / low) - 1; }

std::optional<Comparison> compare(const Series& candidate, std::span<const Series> baselines,
                                  const Criteria& criteria) {
  Comparison result;
  std::vector<Speedup> totals;
  for (const Series& baseline : baselines) {
    const auto speedup = median_speedup(candidate, baseline, criteria.alpha);
    if (!speedup) return std::nullopt;
    result.each.push_back(*speedup);
    totals.push_back(ratio_of_totals(candidate, baseline));
  }
  result.fastest = static_cast<std::size_t>(std::ranges::min_element(result.each, {}, &Speedup::estimate) -
                                            result.each.begin());
  result.speedup = least(result.each);
  result.totals = least(totals);
  result.claim = decide(result.speedup.interval(), criteria.margin);
  const bool withheld = contradicts(result.totals.interval(), result.claim, criteria.margin);
  result.verdict = withheld ? Verdict::inconclusive : result.claim;
  // A few slow calls make the totals too noisy to contradict anything, so a win that they put in doubt needs
  // more rounds: enough to tell a habit from an accident.
  const bool in_doubt = result.verdict == Verdict::faster && result.totals.estimate < 1 + criteria.margin;
  result.settled = result.speedup.resolution() <= criteria.resolution && !in_doubt;
  result.settled |= result.verdict == Verdict::slower && result.speedup.high < criteria.stop_below;
  return result;
}

Nanos typical_time(const Series& series) {
  std::vector<double> means;
  for (const RoundTime& round : series) {
    if (!round.was_repeated) means.push_back(round.mean().count());
  }
  return Nanos{median(means)};
}

Speedup geometric_mean(std::span<const Speedup> speedups) {
  const auto mean = [&](double Speedup::*figure) {
    double sum = 0;
    for (const Speedup& speedup : speedups) sum += std::log(speedup.*figure);
    return std::exp(sum / static_cast<double>(speedups.size()));
  };
  return {mean(&Speedup::estimate), mean(&Speedup::low), mean(&Speedup::high)};
}

bool is_steady(const Series& series) {
  constexpr std::ptrdiff_t window = 2;
  constexpr double tolerance = 1.02;
  if (std::ssize(series) < 2 * window) return false;
  const auto middle = series.end() - window;
  return typical_time({middle - window, middle}) <= typical_time({middle, series.end()}) * tolerance;
}

}  // namespace kassay
