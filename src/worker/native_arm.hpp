#pragma once

#include <memory>
#include <string>

#include "device/arm.hpp"

namespace kassay {

/// Loads a shared library that speaks the ABI of <kassay/abi.h>.
[[nodiscard]] std::unique_ptr<Arm> load_native_arm(const std::string& library);

}  // namespace kassay
