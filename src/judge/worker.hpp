// The judge's end of one worker process. Whatever goes wrong over there is thrown as an ArmFailure.
#pragma once

#include <memory>
#include <span>

#include "judge/quarters.hpp"
#include "process/process.hpp"
#include "protocol/messages.hpp"

namespace kassay {

/// The worker is frozen except between a request and its reply.
class Worker {
 public:
  /// Returns at once, so that several devices start side by side. With quarters, it is confined to them.
  Worker(Starter start, DeviceId device, std::unique_ptr<Quarters> quarters = nullptr);

  /// Waits until the device is open. If it opens only without confinement, the worker goes on without, and
  /// this returns what went wrong. Call it before any candidate's code runs, which could bring that about.
  std::optional<std::string> await_device();

  /// In two steps, likewise. `setup_timeout` also bounds each later request that is not a timed call.
  void begin_load(std::string arm, Seconds setup_timeout);
  void finish_load();

  /// Replaces the process with a fresh one that has the same arm loaded.
  void restart();
  /// Ends the process. Only `restart` may follow.
  void stop() { process_.reset(); }

  Reply ask(const Request& request, Seconds timeout, std::span<const int> descriptors = {});
  Reply ask(const Request& request) { return ask(request, setup_timeout_); }

  void dismiss() const { process_->dismiss(); }

  /// Null unless it is confined.
  [[nodiscard]] const Quarters* quarters() const { return quarters_.get(); }
  [[nodiscard]] std::optional<Confinement> confinement() const {
    return quarters_ ? std::optional(quarters_->confinement()) : std::nullopt;
  }
  [[nodiscard]] const TimerSupport& timers() const { return timers_; }
  [[nodiscard]] const std::string& declarations() const { return declarations_; }
  [[nodiscard]] Seconds setup_timeout() const { return setup_timeout_; }

 private:
  void start();
  std::optional<std::string> failure_to_open();
  void send(const Request& request, std::span<const int> descriptors = {});
  Reply receive(Seconds timeout);
  [[noreturn]] void fail(std::string code, const std::string& observed, std::string remedy) const;

  Starter start_;
  DeviceId device_;
  std::string arm_;
  Seconds setup_timeout_{};
  std::unique_ptr<Quarters> quarters_;
  std::unique_ptr<Process> process_;
  bool is_open_ = false;
  TimerSupport timers_;
  std::string declarations_;
};

}  // namespace kassay
