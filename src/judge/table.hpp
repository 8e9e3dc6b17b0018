// Where the turns of one case are played: every arm's worker on the same physical buffers.
#pragma once

#include "base/digest.hpp"
#include "judge/entrant.hpp"
#include "judge/input_source.hpp"

namespace kassay {

class Table {
 public:
  /// Binds the input source and every arm. `secret` decides the draws.
  Table(Arena arena, InputSource& source, const Roster& roster, Secret secret);

  /// Has every worker unmap the buffer, which stays allocated until they have.
  void leave();

  /// Puts the inputs of consecutive draws into the first slots.
  void deal(std::uint64_t first_draw, std::size_t calls);

  /// Deals, poisons the outputs, runs the turn, and checks that the arm wrote nowhere else. The results are
  /// left in the arena.
  TurnReading play(Worker& worker, std::uint64_t first_draw, const TurnPlan& plan, Seconds timeout);

  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] const Case& sizes() const { return arena_.sizes(); }
  [[nodiscard]] Device& device() const { return arena_.device(); }
  [[nodiscard]] const Secret& secret() const { return secret_; }

 private:
  Arena arena_;
  InputSource* source_;
  const Roster* roster_;
  Secret secret_;
  std::uint64_t turns_ = 0;
  /// False after a turn that failed, whose arm may have written anywhere.
  bool guards_intact_ = true;
};

}  // namespace kassay
