#pragma once

#include "device/runner.hpp"

namespace kassay {

[[nodiscard]] std::unique_ptr<Device> open_cpu_device();
[[nodiscard]] std::unique_ptr<Runner> open_cpu_runner();

}  // namespace kassay
