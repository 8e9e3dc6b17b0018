#pragma once

#include <string_view>

#include "base/finding.hpp"
#include "device/device.hpp"
#include "problem/case.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// Describes a contrast that failed its limits: the first wrong index, with both values. `authority` names
/// whose the expected values are.
[[nodiscard]] Finding describe_mismatch(Device& device, const Tensor& tensor, Contrast contrast,
                                        const Deviation& deviation, const Limits& limits,
                                        std::string_view authority);

}  // namespace kassay
