#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "device/layout.hpp"
#include "device/operations.hpp"

namespace kassay {

/// What a worker runs: a native library, or Python code. Only `call` is inside the timed window.
class Arm {
 public:
  Arm() = default;
  Arm(const Arm&) = delete;
  Arm& operator=(const Arm&) = delete;
  virtual ~Arm() = default;

  virtual void bind(const Case& /*sizes*/, const Workspace& /*workspace*/) {}
  virtual void unbind() {}

  /// Before the cache is prepared: the forward pass, where a backward pass is timed.
  virtual void stage(std::size_t /*slot*/) {}
  virtual void call(std::size_t slot, void* stream) = 0;
  /// Once the device is idle: copies tensors that the call returned into the slot.
  virtual void collect(std::size_t /*slot*/) {}

  /// True if the arm made graphs of its own for `replay`. PyTorch must, for its allocator's sake.
  virtual bool capture(std::size_t /*slots*/) { return false; }
  virtual void replay(std::size_t /*slot*/) { throw std::logic_error("this arm has no graphs"); }

  /// Gives cached device memory back, and returns the most that was in use since the last time, if known.
  virtual std::optional<std::size_t> release_memory() { return std::nullopt; }

  // A Python problem's trusted worker also states the cases and makes the inputs.
  virtual std::string declarations() { return {}; }
  virtual std::optional<Case> describe(std::size_t /*index*/, const std::vector<Axis>& /*axes*/,
                                       std::optional<Variation> /*variation*/) {
    return std::nullopt;
  }
  virtual void fill(std::size_t /*slot*/, std::uint64_t /*seed*/, const Spread& /*spread*/) {
    throw std::logic_error("this arm makes no inputs");
  }
  virtual double score() { throw std::logic_error("this arm is no task's"); }
  virtual std::string answer(const std::string& /*question*/) {
    throw std::logic_error("this arm has no format");
  }
};

}  // namespace kassay
