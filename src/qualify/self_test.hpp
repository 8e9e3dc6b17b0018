// Puts wrong results through a case's own check. One that passes shows that the problem cannot tell right
// from wrong, whatever a candidate does.
#pragma once

#include <set>
#include <vector>

#include "qualify/probe.hpp"

namespace kassay {

class SelfTest {
 public:
  explicit SelfTest(Examiner& examiner);

  /// Tries the mutants that have passed so far.
  void try_on(const Standard& standard, Family family, std::uint64_t draw);
  void try_on(Probe& probe);

  /// Adds a warning for those that were never caught, and marks the case if one of them computes nothing.
  void conclude(CaseEvidence& facts) const;

 private:
  /// Leaves the mutant's results in the arena, beside the draw's inputs. False if they would be right.
  [[nodiscard]] bool produce(Mutant mutant, Family family, std::uint64_t draw);
  void play_baseline(const Dealing& dealing, std::uint64_t draw);
  void fill_with_constants();
  [[nodiscard]] bool drop_tails();

  Examiner* examiner_;
  std::optional<Precision> lower_;
  std::vector<MutantTrial> trials_;
  std::vector<double> constants_;
  std::set<Mutant> tried_on_own_;
};

}  // namespace kassay
