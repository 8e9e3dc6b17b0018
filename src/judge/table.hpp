// Where the turns of one case are played: every arm's worker on the same physical buffers.
#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "judge/contest.hpp"
#include "judge/dealing.hpp"

namespace kassay {

/// When timing, inputs are written anew for every turn, or an arm that follows another on the same draws
/// would find the machine in another state.
enum class Purpose { checking, timing };

class Table {
 public:
  /// Binds the input source, the referee and these arms. `secret` decides the draws.
  Table(Arena arena, Contest& contest, std::vector<Entrant*> arms, Secret secret,
        Purpose purpose = Purpose::checking);

  /// Binds one more arm, which stays in the run if that fails. Returns the failure.
  [[nodiscard]] std::optional<std::string> invite(Entrant& entrant);

  /// Has every worker unmap the buffer, which stays allocated until they have.
  void leave();

  /// For the draws from now on; at first, the problem's own inputs.
  void choose(const Dealing& dealing) { dealing_ = dealing; }

  /// Puts the inputs of consecutive draws into the first slots.
  void deal(std::uint64_t first_draw, std::size_t calls);

  /// Deals, poisons the outputs, runs the turn, checks that the arm wrote nowhere else, and has the referee
  /// review it. The results are left in the arena.
  TurnReading play(Worker& worker, std::uint64_t first_draw, const TurnPlan& plan, Seconds timeout);

  /// Of the last turn, by the judge's own clock: from thawing the worker until it was frozen again.
  [[nodiscard]] Nanos turn_time() const { return turn_time_; }

  [[nodiscard]] const Arena& arena() const { return arena_; }
  /// The one that this worker has mapped.
  [[nodiscard]] const Arena& arena_of(const Worker& worker) const;
  [[nodiscard]] const Case& sizes() const { return arena_.sizes(); }
  [[nodiscard]] Device& device() const { return arena_.device(); }
  [[nodiscard]] const Secret& secret() const { return secret_; }

 private:
  Purpose purpose_;
  Arena arena_;
  /// What the candidates map instead, in a native case whose inputs are views.
  std::optional<Arena> views_;
  Contest* contest_;
  std::vector<Entrant*> arms_;
  Secret secret_;
  Dealing dealing_;
  /// What the arena is known to hold still, so that arms that are checked on one draw share one dealing.
  std::optional<std::tuple<std::uint64_t, std::size_t, Dealing>> dealt_;
  std::uint64_t turns_ = 0;
  Nanos turn_time_{};
  /// False after a turn that failed, whose arm may have written anywhere.
  bool guards_intact_ = true;
};

}  // namespace kassay
