// AddressSanitizer and UndefinedBehaviorSanitizer, as GCC has them.
#pragma once

#include <optional>
#include <string_view>

#include "base/finding.hpp"
#include "compile/toolchain.hpp"

namespace kassay {

[[nodiscard]] BuildOptions sanitized(BuildOptions options);

/// What a worker's environment needs in order to load such a build. Throws a HarnessError that says what to
/// install.
[[nodiscard]] std::vector<std::string> sanitizer_variables(const Toolchain& toolchain);

/// From the last words of a worker; absent if they hold no sanitizer's report.
[[nodiscard]] std::optional<Finding> sanitizer_finding(std::string_view output);

}  // namespace kassay
