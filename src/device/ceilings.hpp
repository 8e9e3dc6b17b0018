// The most that a device was measured to do. What it could not be measured for is absent.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/time.hpp"
#include "problem/precision.hpp"

namespace kassay {

/// For data that is used again and again, and so stays in the nearest cache that can hold it.
struct Bandwidth {
  std::size_t footprint_bytes = 0;
  /// Read and written.
  double bytes_per_s = 0;
};

struct Arithmetic {
  Precision precision = Precision::fp32;
  double flops_per_s = 0;
};

struct Ceilings {
  /// By rising footprint. The last lies far beyond every cache, and is the memory's.
  std::vector<Bandwidth> bandwidths;
  std::vector<Arithmetic> arithmetic;
  /// What the timer reads for a call that does nothing.
  Nanos launch_floor{};
  /// Other processes had a share of the device, so the figures may be too low.
  bool were_disturbed = false;
};

}  // namespace kassay
