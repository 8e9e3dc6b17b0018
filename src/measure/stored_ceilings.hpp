// Measuring a device's ceilings takes longer than a small run, so they are kept in kassay's cache.
#pragma once

#include "device/device.hpp"

namespace kassay {

/// Those kept for this device and driver, or else new ones.
[[nodiscard]] std::optional<Ceilings> ceilings_of(Device& device);

/// Measures them, and replaces those that were kept.
std::optional<Ceilings> renew_ceilings(Device& device);

}  // namespace kassay
