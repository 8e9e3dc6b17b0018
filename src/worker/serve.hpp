#pragma once

#include <functional>
#include <memory>
#include <string>

#include "device/arm.hpp"
#include "device/device_id.hpp"

namespace kassay {

using Loader = std::function<std::unique_ptr<Arm>(const std::string& arm, DeviceId device)>;

/// A worker's whole life, in any language: answers the judge's requests until the channel closes.
[[noreturn]] void serve(int channel, const Loader& load);

}  // namespace kassay
