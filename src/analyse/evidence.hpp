// Everything that a run observed. Verdicts are a pure function of this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "device/device.hpp"
#include "device/turn.hpp"
#include "problem/case.hpp"

namespace kassay {

enum class Goal { check, compare };
constexpr auto names_of(Goal /*tag*/) { return names("check", "compare"); }

struct Settings {
  /// The chance that any of one candidate's intervals misses.
  static constexpr double alpha = 0.05;

  Goal goal = Goal::compare;
  CacheState cache = CacheState::cold;
  Launch launch = Launch::plain;
  /// On a GPU. CUPTI gives way to events where it is not to be had.
  Timer timer = Timer::cupti;
  double margin = 0.01;
  double resolution = 0.005;
  /// For the timed rounds of each case.
  Seconds budget{10};
  /// For one call.
  Seconds timeout{60};

  [[nodiscard]] Seconds warm_up_bound() const { return budget / 5; }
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
};

/// One output's error against the oracle, beside its limits. docs/method.md defines both norms.
struct OutputError {
  std::string output;
  double rms = 0;
  double rms_limit = 0;
  double worst = 0;
  double worst_limit = 0;
};

/// What qualification saw of one arm in one case.
struct Qualification {
  std::vector<OutputError> errors;
  /// The first call, with its JIT compilation, autotuning and lazy loading.
  Nanos first_call{};
  Nanos later_call{};
  std::optional<std::size_t> peak_bytes;
};

/// Only `timed` rounds decide. `handoff` turns start and end the baselines' lag behind the candidates.
enum class Phase { handoff, warm_up, timed, call_time };
constexpr auto names_of(Phase /*tag*/) { return names("handoff", "warm_up", "timed", "call_time"); }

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
  /// A kernel that computes nothing could pass: the inputs never change, or no output carries a signal.
  bool is_blind = false;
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
};

}  // namespace kassay
