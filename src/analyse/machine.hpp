// What the machine did while a case was timed: its clock, its neighbours, and its ceilings.
#pragma once

#include "analyse/result.hpp"

namespace kassay {

/// An arm's effective clock after each of its timed turns, in order. Empty where the device does not tell.
[[nodiscard]] std::vector<double> clocks_of(const Measurement& measurement, std::size_t arm);

struct RoundCount {
  std::size_t played = 0;
  std::size_t disturbed = 0;
  /// Of the disturbed ones.
  std::size_t repeated = 0;

  /// A quiet machine has its chores too.
  [[nodiscard]] bool shows_a_neighbour() const { return 10 * disturbed > played && disturbed >= 3; }
};

constexpr std::string_view neighbour_remedy = "stop the other work, or keep it to other cores with taskset";

/// Of the timed rounds. Absent where the device has no sentinel.
[[nodiscard]] std::optional<RoundCount> count_rounds(const Measurement& measurement);

/// Each code at most once, for the first case that earns it.
[[nodiscard]] std::vector<Finding> machine_caveats(const Evidence& evidence,
                                                   const CandidateResult& candidate);

}  // namespace kassay
