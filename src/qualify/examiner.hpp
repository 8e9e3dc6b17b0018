// Sets the standard for each family of one case's inputs. No candidate has any part in it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "judge/table.hpp"
#include "qualify/standard.hpp"

namespace kassay {

/// A baseline owes only the listed cases, so in a generated one it may fail and stay in the run.
enum class Listing { listed, generated };

class Examiner {
 public:
  Examiner(Contest& contest, const Case& sizes, Listing listing);

  using Grader = std::function<void(const Standard& standard, std::uint64_t draw)>;

  /// Calls `grade` for each draw that arms are to be checked on, and returns the last one's limits. Throws a
  /// UsageError, with the reason, if the family has no answers to check against.
  Tolerance examine(Family family, const Grader& grade);

  /// One ungated call, whose results are left in the table's arena.
  TurnReading play(const Entrant& entrant, std::uint64_t draw, Memory memory = Memory::poison);

  [[nodiscard]] Table& table() { return table_; }
  [[nodiscard]] Results results() const { return table_.arena().results(); }
  /// Null if the case has no float64 answers.
  [[nodiscard]] Oracle* oracle() const { return oracle_; }
  [[nodiscard]] Contest& contest() const { return *contest_; }
  /// How many times wider the trusted baseline's error made the limits for the problem's own inputs.
  [[nodiscard]] double widening() const { return widening_; }

  /// Whether a result has so many more values that are not finite than on the problem's own inputs that its
  /// inputs must lie outside the operation's domain.
  [[nodiscard]] bool is_spoilt(std::size_t non_finite) const { return non_finite > 2 * own_non_finite_; }

 private:
  void require_answer(const Standard& standard, Family family);
  [[nodiscard]] bool play_trusted(const Standard& standard, Family family, std::uint64_t draw);
  [[nodiscard]] std::optional<std::string> excuse(Entrant& baseline, const Standard& standard, Family family,
                                                  std::uint64_t draw);

  Contest* contest_;
  Listing listing_;
  Table table_;
  Oracle* oracle_;
  double widening_ = 1;
  std::size_t own_non_finite_ = 0;
  /// Why the trusted baseline cannot take a generated case.
  std::optional<std::string> absence_;
};

/// Runs a part of a check that may turn out to have no answers, and returns why if so.
[[nodiscard]] std::optional<std::string> reason_to_skip(const Contest& contest,
                                                        const std::function<void()>& part);

}  // namespace kassay
