// Plays turns so that every call's result is checked, and no candidate ever meets an input that has an
// answer.
//
// All arms go through the same sequence of draws, each draw once, but not in step. Candidates run one longest
// turn ahead of the trusted baseline, and it runs as far ahead of the other baselines. Whoever is ahead has
// its results sealed in a ring; whoever follows has its own compared with those where they lie.
#pragma once

#include "judge/contest.hpp"
#include "judge/table.hpp"
#include "measure/schedule.hpp"
#include "qualify/screen.hpp"

namespace kassay {

/// A baseline was dropped, so the rounds so far compare with the wrong field.
class BaselineLost : public std::exception {};

class Relay {
 public:
  /// `longest` is the plan of the longest turn. Plays the turns that put the leaders ahead.
  Relay(Contest& contest, Table& table, Tolerance tolerance, const TurnPlan& longest, Seconds timeout,
        Placement rings);

  /// The memory that the rings take.
  [[nodiscard]] static std::size_t ring_bytes(const Roster& roster, const Case& sizes,
                                              std::size_t longest_turn);

  /// Each arm has two turns, and runs unscored for `hold` before each. A timed round that a neighbour
  /// disturbs is repeated, within a bound. The standings start afresh with each phase. Throws BaselineLost.
  const Standings& play_round(Phase phase, const TurnPlan& plan, Seconds hold = {});

  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

  /// Lets the followers catch up, which checks the last results.
  [[nodiscard]] std::vector<Sample> finish();

 private:
  enum Tier { candidates, trusted, other_baselines };

  struct Lane {
    Entrant* entrant;
    Tier tier;
    std::uint64_t next_draw = 0;
    std::optional<Vault> ring;
  };

  void play_once(const TurnPlan& plan, Seconds hold);
  /// Asks the sentinel about the round whose samples start at this one.
  std::optional<Sentinel> sense_round(std::size_t first_sample);
  void play_turn(Lane& lane, const TurnPlan& plan, Seconds hold = {});
  void check_turn(const Lane& lane, std::size_t calls);

  void judge_again(Entrant& entrant, const Results& results, const Results& reference, std::uint64_t draw);
  void start_phase(Phase phase);
  void retire_rejected();
  [[nodiscard]] Series& series_of(const Lane& lane);

  Contest* contest_;
  Table* table_;
  Tolerance tolerance_;
  Screen screen_;
  TurnPlan longest_;
  Seconds timeout_;
  Placement rings_;
  std::mt19937_64 random_;
  /// In the standings' order: the trusted baseline, the other baselines, the candidates.
  std::vector<Lane> lanes_;
  Tier last_tier_ = trusted;
  Standings standings_;
  std::vector<Sample> samples_;
  Phase phase_ = Phase::handoff;
  std::size_t round_ = 0;
  std::size_t turn_ = 0;
  std::size_t repeated_rounds_ = 0;
};

}  // namespace kassay
