// The least time that a case can take on a device, and what sets it.
#pragma once

#include "device/ceilings.hpp"
#include "device/turn.hpp"
#include "problem/case.hpp"

namespace kassay {

enum class Bound { memory, arithmetic, launch };
constexpr auto names_of(Bound /*tag*/) { return names("memory", "arithmetic", "launch"); }

struct Roofline {
  /// What has to pass through the memory, or through the cache that holds a hot case.
  std::size_t traffic_bytes = 0;
  double bytes_per_s = 0;
  /// Absent if the device has no measured peak for the case's precision.
  std::optional<double> flops_per_s;
  Bound bound = Bound::launch;
  Nanos floor{};

  /// Of the ceiling, for an arm that takes this long. Its inverse is the most that is left to gain.
  [[nodiscard]] double share(Nanos time) const { return floor / std::max(time, Nanos{1}); }
};

/// Counts each tensor once, and only the flops that the case declares, so no honest way to do that work is
/// quicker.
[[nodiscard]] Roofline roofline_of(const Case& sizes, CacheState cache, std::size_t cache_bytes,
                                   const Ceilings& ceilings);

}  // namespace kassay
