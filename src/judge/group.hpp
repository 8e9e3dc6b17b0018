// Judges candidates of one problem at less than the cost of a run each, and gives each a run's evidence.
//
// A group qualifies together, on the same draws, so the oracle answers and the limits are derived once. Then
// each candidate is timed alone against the baselines, on draws of its own: two that met the same timed
// inputs could pass each other the answers, and one that synchronises or is slow would change the other's
// conditions.
//
// No draw is used again in a later group, whose author may have read an earlier record and its seed. What
// lasts is the Python server, and a Python problem's trusted workers. A native problem's start in no time,
// and hold constants that belong to one seed.
#pragma once

#include "judge/contest.hpp"

namespace kassay {

class GroupJudge {
 public:
  /// Gets the index of one of the job's candidates, and evidence in which it is the only one.
  using Report = std::function<void(std::size_t, Evidence)>;

  /// Jobs may differ in their problem and their candidates alone. Leaves the rest of the group unreported if
  /// a baseline is lost while one of them is timed. No candidate's process is left when this returns or
  /// throws.
  void run(const Job& job, const Progress& progress, const Report& report);

  /// The next group gets new processes.
  void forget_problem();

 private:
  [[nodiscard]] bool is_prepared_for(const Job& job) const;
  void load(const Job& job, const Progress& progress);
  void judge(const Job& job, const Progress& progress, const Report& report);

  std::shared_ptr<PythonServer> server_;
  std::unique_ptr<Contest> contest_;
  /// The contest's evidence before any check.
  Evidence blank_;
  std::size_t candidates_served_ = 0;
};

}  // namespace kassay
