#pragma once

#include "device/device.hpp"

namespace kassay {

/// On all the cores that this process may use, with the widest vectors that they have.
[[nodiscard]] Ceilings measure_host_ceilings(const DeviceInfo& host);

}  // namespace kassay
