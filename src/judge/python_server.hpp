// Python workers, which fork from a server that has imported PyTorch and has seen no problem or arm.
#pragma once

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "judge/contest.hpp"

namespace kassay {

class PythonWorkers {
 public:
  /// Starts the server, unless the contest has one, and chooses the device.
  PythonWorkers(Contest& contest, const Job& job, const Progress& progress);

  [[nodiscard]] DeviceId device() const { return device_; }

  /// A worker for the problem's own code. It opens its device until `begin_load`.
  [[nodiscard]] std::unique_ptr<Worker> start() const { return std::make_unique<Worker>(start_, device_); }
  Entrant& add(const ArmEvidence& arm) const;

  /// `role` is one that python/kassay/_worker/loading.py knows.
  void begin_load(Worker& worker, std::string_view role) const;
  void begin_load(const Entrant& arm) const;

 private:
  [[nodiscard]] std::string request(std::string_view role, const std::string& arm,
                                    const Quarters* quarters) const;

  Contest* contest_;
  const Job* job_;
  Starter start_;
  DeviceId device_;
  std::optional<Confinement> confinement_;
};

[[nodiscard]] ArmEvidence python_arm(const fs::path& file, Role role);

[[nodiscard]] inline std::string origin_of(const Job& job) {
  return is_pickle(job.problem) ? "the problem" : job.problem.string();
}

/// Runs a step that involves the problem's code alone, so that a failure is the problem's.
template <class Step>
auto blaming(const Job& job, Step step) try {
  return step();
} catch (const ArmFailure& failure) {
  throw UsageError(fmt::format("{}: {}", origin_of(job), trim(failure.what())));
} catch (const UsageError& error) {
  throw UsageError(fmt::format("{}: {}", origin_of(job), error.what()));
}

}  // namespace kassay
