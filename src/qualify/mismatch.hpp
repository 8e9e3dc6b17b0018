#pragma once

#include <optional>
#include <string_view>

#include "base/finding.hpp"
#include "qualify/survey.hpp"

namespace kassay {

/// Describes a contrast that failed its limits or its override: how many elements are wrong, where they lie,
/// and the first and the worst with both their values. `authority` names whose the expected values are.
[[nodiscard]] Finding describe_mismatch(Device& device, const Tensor& tensor, Contrast contrast,
                                        const Limits& limits, const std::optional<Override>& rule,
                                        std::string_view authority);

}  // namespace kassay
