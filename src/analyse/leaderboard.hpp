// What a search loop is steered by, and what a sweep adds up to. Figures from two devices are never pooled.
#pragma once

#include <span>

#include "analyse/result.hpp"

namespace kassay {

/// For a case: the lower bound of the speedup, so that noise earns nothing. It is more than 1 only if the
/// verdict is `faster`, so that a withheld claim earns nothing either.
[[nodiscard]] double credit_for(Verdict verdict, const Speedup& speedup);

/// The geometric mean of the cases' credits, none above what the total times allow; 0 for a rejected
/// candidate.
[[nodiscard]] double reward_of(const CandidateResult& candidate);

/// One job, as one device measured it.
struct JobScore {
  std::string id;
  std::string problem;
  std::string device;
  /// The same for cards of one model.
  std::string device_name;
  Verdict verdict = Verdict::rejected;
  std::optional<Speedup> speedup;
  double reward = 0;
};

/// The indices of the `faster` jobs with the highest rewards, for each problem and model of device.
[[nodiscard]] std::vector<std::size_t> choose_winners(std::span<const JobScore> scores,
                                                      std::size_t per_problem);

struct DeviceStanding {
  std::string device;
  std::string device_name;
  std::size_t jobs = 0;
  std::size_t correct = 0;
  /// `faster`, with a reward above the threshold.
  std::size_t faster = 0;
  /// Of the correct jobs' rewards; absent if there are none.
  std::optional<double> geometric_mean;
};

/// Two jobs, or a job and the baselines, whose intervals lie apart in one order on one device and in the
/// other order on another.
struct Reversal {
  std::string problem;
  std::string id;
  /// Absent for the baselines.
  std::optional<std::string> rival;
  std::string wins_on;
  std::string loses_on;

  bool operator==(const Reversal&) const = default;
};

/// `scores` are of one problem. Each pair of jobs is named once, with the first devices that disagree.
[[nodiscard]] std::vector<Reversal> reversals_among(std::span<const JobScore> scores);

struct Leaderboard {
  double threshold = 1;
  std::vector<DeviceStanding> devices;
  /// The fresh scores, by problem and device, and the best first.
  std::vector<JobScore> winners;
  std::vector<Reversal> reversals;
};

/// The best of many was also lucky, so a job's fresh score on its device replaces its first, and a fresh
/// rejection on any device does.
[[nodiscard]] Leaderboard leaderboard_of(std::span<const JobScore> first, std::vector<JobScore> fresh,
                                         double threshold);

}  // namespace kassay
