// A kernel that holds the default stream while the host enqueues a call behind it, so that the call's kernels
// run back to back and the host's launch gaps stay out of the span. An arm that synchronises would wait for
// the gate for ever, so the gate has a bound, and counts the times that it gave up.
#pragma once

#include <optional>

#include "device/cuda/context.hpp"
#include "device/cuda/kernels.hpp"
#include "device/device.hpp"

namespace kassay {

class Gate {
 public:
  explicit Gate(const Context& context);

  /// Runs `enqueue` behind the gate, or ungated if there is no bound.
  template <class Enqueue>
  void hold(std::optional<Nanos> bound, Enqueue enqueue) {
    if (bound) close(*bound);
    const auto open = [](Gate* gate) { gate->state().opened = gate->number_; };
    const std::unique_ptr<Gate, decltype(open)> opener(this, open);
    enqueue();
  }

  /// Since the last time. The device must be idle.
  [[nodiscard]] std::size_t take_expired();

 private:
  void close(Nanos bound);
  [[nodiscard]] volatile GateState& state() const {
    return *reinterpret_cast<volatile GateState*>(memory_->data());
  }

  CUfunction kernel_;
  std::unique_ptr<Buffer> memory_;
  std::uint32_t number_ = 0;
};

}  // namespace kassay
