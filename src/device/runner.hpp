// A device as a worker uses it: it sets the cache state and times calls.
#pragma once

#include <memory>

#include "base/fd.hpp"
#include "device/arm.hpp"
#include "device/device.hpp"
#include "device/turn.hpp"

namespace kassay {

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  [[nodiscard]] virtual TimerSupport timers() const { return {}; }
  [[nodiscard]] virtual std::unique_ptr<Buffer> map(const Fd& shared, std::size_t bytes) = 0;

  /// Makes any access to these mapped pages fault. Only the CPU can.
  virtual void fence(std::byte* /*pages*/, std::size_t /*bytes*/) {
    throw std::logic_error("this device has no fences");
  }

  /// Prepares Launch::graph for the first `slots` slots, in place of any earlier graphs.
  virtual void capture(Arm& /*arm*/, std::size_t /*slots*/) {}

  [[nodiscard]] virtual TurnReading run(Arm& arm, const Workspace& workspace, const TurnPlan& plan) = 0;

  /// Returns once the device is idle. Throws DeviceFault if a kernel faulted.
  virtual void finish() {}
};

[[nodiscard]] std::unique_ptr<Runner> open_runner(DeviceId id);

}  // namespace kassay
