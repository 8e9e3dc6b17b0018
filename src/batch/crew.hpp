// A batch's lanes, each in a thread, and how many compilers they may run ahead.
#pragma once

#include <future>

#include "batch/batch.hpp"
#include "batch/lane.hpp"

namespace kassay {

class Crew {
 public:
  static constexpr std::chrono::milliseconds look_period{50};

  /// Finds the devices, on this machine or on the cluster. Nothing is judged before `start`.
  Crew(const BatchOptions& options, const Job& model, const fs::path& records,
       decltype(LaneRules::write) write);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { backlog_->close(); }

  [[nodiscard]] Backlog& backlog() const { return *backlog_; }

  /// Does nothing the second time.
  void start();

  /// Throws what has stopped the batch: Ctrl-C, a lane's exception, or the loss of the last device.
  [[nodiscard]] std::vector<Lane::Status> check();

  /// Starts, and waits until one is ready and the others have had a while: a cluster's GPUs may be busy for
  /// good.
  [[nodiscard]] std::vector<Lane::Status> await_devices();

  /// Until the backlog is empty. `meanwhile` must call `check`.
  void await_jobs(const std::function<void()>& meanwhile) const;

 private:
  std::unique_ptr<RayBridge> bridge_;
  std::unique_ptr<Backlog> backlog_;
  LaneRules rules_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<std::future<void>> threads_;
};

}  // namespace kassay
