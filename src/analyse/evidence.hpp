// Everything that a run observed. Verdicts are a pure function of this.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyse/accuracy.hpp"
#include "analyse/foreign.hpp"
#include "analyse/provenance.hpp"
#include "base/finding.hpp"
#include "device/device.hpp"
#include "device/turn.hpp"
#include "problem/edge_cases.hpp"
#include "problem/family.hpp"

namespace kassay {

enum class Goal { check, compare, task, gate };
constexpr auto names_of(Goal /*tag*/) { return names("check", "compare", "task", "gate"); }

/// In `burst` the arms alternate quickly and share one clock state. In `sustained` each sets its own.
enum class Regime { burst, sustained };
constexpr auto names_of(Regime /*tag*/) { return names("burst", "sustained"); }

struct Settings {
  /// The chance that any of one candidate's intervals misses.
  static constexpr double alpha = 0.05;

  Goal goal = Goal::compare;
  CacheState cache = CacheState::cold;
  Regime regime = Regime::burst;
  Launch launch = Launch::plain;
  /// On a GPU. CUPTI gives way to events where it is not to be had.
  Timer timer = Timer::cupti;
  double margin = 0.01;
  double resolution = 0.005;
  /// For the timed rounds of each case.
  Seconds budget{10};
  /// A case is timed no longer once its interval lies below this speedup. No verdict depends on it.
  double stop_below = 0;
  /// For one call.
  Seconds timeout{60};
  /// A task's budget for accuracy.
  double max_worse = 0.01;
  bool sanitize = false;

  [[nodiscard]] Seconds warm_up_bound() const { return budget / 5; }

  /// How long an arm runs unscored before each of its turns. The least number of rounds of two arms has 60.
  [[nodiscard]] Seconds hold() const {
    return regime == Regime::sustained ? std::min(budget / 60, Seconds(1)) : Seconds{};
  }
  /// The default budget of the `sustained` regime, as a multiple of that of `burst`.
  static constexpr double sustained_budget_factor = 6;
};

enum class Role { baseline, candidate };
constexpr auto names_of(Role /*tag*/) { return names("baseline", "candidate"); }

struct ArmEvidence {
  std::string name;
  Role role = Role::candidate;
  std::string source;
  /// The arm's own, beyond those that all arms get.
  std::vector<std::string> flags;
  /// Absent for an arm that kassay does not compile.
  std::optional<bool> build_cached;
  /// False for a rejected candidate and a dropped baseline.
  bool qualified = true;
  std::vector<Finding> findings;
  /// The case whose check rejected a candidate, and the command that does so again.
  std::optional<std::string> failed_case;
  std::optional<std::string> reproduce;
  /// The name that a solution's file gives it, and what its format's own rule said.
  std::optional<std::string> solution;
  std::vector<Ruling> rulings;
  /// Those that its code holds, on a GPU.
  std::vector<KernelUsage> kernels;
};

/// One output's error against the oracle, beside its limits. docs/checking.md defines both norms.
struct OutputError {
  std::string output;
  Family family = Family::own;
  double rms = 0;
  double rms_limit = 0;
  double worst = 0;
  double worst_limit = 0;
  /// The greatest absolute error.
  double largest = 0;
  /// The override that holds in place of the two limits, in words.
  std::optional<std::string> rule;

  /// Of the limit that it comes nearest to.
  [[nodiscard]] double share_of_limit() const {
    return std::max(rms_limit > 0 ? rms / rms_limit : 0, worst_limit > 0 ? worst / worst_limit : 0);
  }
};

/// What qualification saw of one arm in one case.
struct Qualification {
  std::vector<OutputError> errors;
  /// The first call, with its JIT compilation, autotuning and lazy loading.
  Nanos first_call{};
  Nanos later_call{};
  std::optional<std::size_t> peak_bytes;
  /// Whether two calls on the same inputs gave the same bits.
  bool is_deterministic = true;
};

struct FamilyEvidence {
  Family family = Family::own;
  std::optional<std::string> skipped;
};

/// A wrong result that a check must catch.
enum class Mutant { zeros, constant, stale, dropped_tail, lower_precision };

constexpr auto names_of(Mutant /*tag*/) {
  return names("zeros", "constant", "stale", "dropped_tail", "lower_precision");
}

constexpr std::string_view in_words(Mutant mutant) {
  return names("zeros", "a constant", "a stale result", "a dropped tail", "a lower precision")
      .at(static_cast<std::size_t>(mutant));
}

struct MutantTrial {
  Mutant mutant = Mutant::zeros;
  /// False if the case has no such wrong result: an empty output has no tail.
  bool tried = false;
  /// A family's name, or "probe".
  std::optional<std::string> caught_by;
};

enum class Outcome { unchecked, passed, refused };

constexpr auto names_of(Outcome /*tag*/) { return names("unchecked", "passed", "refused"); }

struct EdgeEvidence {
  EdgeCase edge;
  /// One for each arm.
  std::vector<Outcome> outcomes;
  std::optional<std::string> skipped;
};

/// Only `timed` rounds give the speedup. `handoff` turns start and end the baselines' lag behind the
/// candidates.
enum class Phase { handoff, warm_up, timed, call_time, witness };
constexpr auto names_of(Phase /*tag*/) {
  return names("handoff", "warm_up", "timed", "call_time", "witness");
}

/// What the sentinel found after a round. A `repeated` round was disturbed, and another takes its place.
enum class Sentinel { quiet, disturbed, repeated };
constexpr auto names_of(Sentinel /*tag*/) { return names("quiet", "disturbed", "repeated"); }

struct Sample {
  Phase phase = Phase::timed;
  /// Counted within the phase.
  std::size_t round = 0;
  /// Counted within the case.
  std::size_t turn = 0;
  std::size_t arm = 0;
  /// Names the call's inputs, which every arm gets exactly once.
  std::uint64_t draw = 0;
  Nanos time{};
  bool gate_expired = false;
  /// The most device activities in one call of the turn.
  std::optional<std::size_t> activities;
  /// The whole turn, by the judge's own clock.
  Nanos turn_time{};
  std::optional<double> clock_mhz;
  /// In timed rounds, on a device that has one.
  std::optional<Sentinel> sentinel;
};

struct Measurement {
  /// The conditions, after any fallback. `calls` is the longest turn.
  TurnPlan plan;
  std::vector<Sample> samples;
  /// From binding the buffers to the last check.
  Seconds wall_time{};
};

struct CaseEvidence {
  Case sizes;
  /// One for each arm.
  std::vector<std::optional<Qualification>> qualifications;
  std::optional<Measurement> measurement;
  /// A kernel that computes nothing could pass: the inputs never change, or a wrong result passes.
  bool is_blind = false;
  std::vector<FamilyEvidence> families;
  std::optional<std::string> probe_skipped;
  std::vector<MutantTrial> self_test;
};

struct TaskEvidence {
  Metric metric = Metric::loss;
  std::size_t examples = 0;
  /// For each arm, one for each example that it has run.
  std::vector<std::vector<double>> scores;
};

struct Evidence {
  std::string problem_name;
  std::string problem_path;
  DeviceInfo device;
  /// The compiler, or PyTorch.
  std::string toolchain;
  /// What every arm is compiled with.
  std::vector<std::string> flags;
  Settings settings;
  std::vector<ArmEvidence> arms;
  std::vector<CaseEvidence> cases;
  /// About the run, and not about one arm.
  std::vector<Finding> findings;
  std::string seed;
  /// It was on the command line, where a candidate could read it and work out its inputs ahead of time.
  bool seed_was_known = false;
  std::optional<Precision> precision;
  std::vector<EdgeEvidence> edge_cases;
  std::optional<TaskEvidence> task;
  std::optional<ForeignEvidence> foreign;
  Provenance provenance;
  /// The names of those that an interruption left untimed. They are not among `cases`.
  std::vector<std::string> unfinished_cases;
  std::optional<Ceilings> ceilings;
};

}  // namespace kassay
