#pragma once

#include <vector>

#include "device/cuda/trace.hpp"

namespace kassay {

/// CUPTI's activity records. They are off while a host timer runs, since they slow every launch.
class Tracer {
 public:
  /// Throws a HarnessError that says why CUPTI is not to be had.
  Tracer();
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  void start();
  void stop();

  /// Everything since the last time. The device must be idle. Dropped records are an error, never a number.
  [[nodiscard]] static std::vector<Activity> take();

 private:
  bool running_ = false;
};

}  // namespace kassay
