// One case's samples, sorted by arm.
#pragma once

#include <span>
#include <vector>

#include "analyse/evidence.hpp"
#include "analyse/speedup.hpp"

namespace kassay {

struct ArmTimes {
  std::size_t arm = 0;
  Nanos time{};
  Nanos call_time{};
  /// How much of `time` may be owed to the arm's process, and not to its code.
  Nanos process_floor{};
  std::optional<double> clock_mhz;
};

/// A turn that the judge timed with its own clock.
struct Batch {
  Nanos witnessed{};
  /// What the worker read for the whole turn.
  Nanos claimed{};
  std::size_t calls = 0;
};

/// Adds a sample to its round of its arm's series.
void add_sample(Series& series, const Sample& sample);

class Timings {
 public:
  Timings(const CaseEvidence& facts, const TurnPlan& plan, std::span<const Sample> samples);

  [[nodiscard]] ArmTimes of(std::size_t arm) const;
  [[nodiscard]] const Series& rounds(std::size_t arm) const { return arms_.at(arm).timed; }
  /// Two for each of the witness's rounds.
  [[nodiscard]] const std::vector<Batch>& batches(std::size_t arm) const { return arms_.at(arm).batches; }

  /// Whether the arm does other calls' work in one call of a turn: that call is then far slower than the
  /// arm's mean, and slower than any of the rival's. Calls that come one at a time would not gain.
  [[nodiscard]] bool pools_calls(std::size_t arm, std::size_t rival) const;

 private:
  struct Turn {
    RoundTime calls;
    Nanos slowest{};
  };

  struct Arm {
    Series timed;
    Series call_time;
    std::vector<Turn> turns;
    std::vector<Batch> batches;
    std::vector<double> clocks;
    Nanos floor{};
    bool has_own_memory = false;
  };

  std::vector<Arm> arms_;
};

}  // namespace kassay
