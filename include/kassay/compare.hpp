// Runs a comparison from a C++ program or test. Link kassay::kassay, which find_package(kassay) defines.
// The judge is a process of its own, so no kernel is loaded into yours.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#ifndef KASSAY_PROGRAM
#define KASSAY_PROGRAM "kassay"
#endif

namespace kassay::client {

enum class Verdict { faster, slower, equivalent, mixed, inconclusive, qualified, rejected };

/// The baseline's time over the candidate's, with its 95% interval.
struct Speedup {
  double estimate = 1;
  double low = 1;
  double high = 1;
};

struct Finding {
  std::string code;
  /// "error", "warning" or "note".
  std::string severity;
  std::string observed;
  std::string remedy;
};

struct Case {
  std::string name;
  Verdict verdict = Verdict::qualified;
  /// Both are absent after `check`.
  std::optional<Speedup> speedup;
  std::optional<std::chrono::duration<double, std::micro>> time;
};

struct Candidate {
  std::string name;
  Verdict verdict = Verdict::rejected;
  std::optional<Speedup> speedup;
  std::vector<Finding> findings;
  std::vector<Case> cases;
};

struct Result {
  /// In the order in which they were given.
  std::vector<Candidate> candidates;
  std::filesystem::path record;
  /// The terminal report, and all that `--json` prints.
  std::string report;
  std::string json;
};

struct Job {
  std::filesystem::path problem;
  std::vector<std::filesystem::path> candidates;
  /// As on the command line: {"--cache", "hot"}.
  std::vector<std::string> options = {};
  /// By default the one that CMake found. A name without a slash is looked up on PATH.
  std::filesystem::path program = KASSAY_PROGRAM;
};

/// The options or the problem are at fault. A bad candidate is a result instead.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// kassay or the device failed.
struct HarnessError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Checks the candidates, and times them against the baselines. Progress goes to standard error.
[[nodiscard]] Result compare(const Job& job);

/// Checks them, and times nothing.
[[nodiscard]] Result check(const Job& job);

}  // namespace kassay::client
