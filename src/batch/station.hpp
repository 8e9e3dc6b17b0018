// A batch's end of the judge of one device, on this machine or behind a Ray actor.
#pragma once

#include <memory>

#include "batch/orders.hpp"
#include "process/process.hpp"

namespace kassay {

class Station {
 public:
  /// The command starts a judge, whenever there is none.
  explicit Station(std::vector<std::string> command) : command_(std::move(command)) {}
  /// The far end replaces a judge that has ended.
  explicit Station(Fd relay) : relay_(std::move(relay)) {}
  Station(const Station&) = delete;
  Station& operator=(const Station&) = delete;
  ~Station() { end_judge(); }

  /// A judge that dies or stays silent gives a fault, and so does this wait once `is_cancelled`.
  [[nodiscard]] Note receive(Seconds patience, const std::function<bool()>& is_cancelled);

  /// A failure shows in `receive`.
  void send(Order order);

 private:
  [[nodiscard]] int channel() const { return judge_ ? judge_->channel() : relay_.get(); }
  [[nodiscard]] std::string last_words();
  void end_judge();

  std::vector<std::string> command_;
  std::unique_ptr<Process> judge_;
  Fd relay_;
};

/// A Python process that joins a Ray cluster, or starts one, and relays to an actor for each device.
class RayBridge {
 public:
  /// `device` is "auto", "cpu" or "cuda". Throws a UsageError if the cluster cannot be used.
  RayBridge(const std::string& address, const std::string& device, const std::vector<std::string>& options);
  RayBridge(const RayBridge&) = delete;
  RayBridge& operator=(const RayBridge&) = delete;
  ~RayBridge();

  /// One for each actor.
  std::vector<Fd> relays;

 private:
  std::unique_ptr<Process> process_;
};

}  // namespace kassay
