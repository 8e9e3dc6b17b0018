// The system calls that a confined process may not make. A refused call fails, and kills nobody: libraries
// probe for features that they can do without.
#pragma once

#include "base/fd.hpp"
#include "confine/mechanisms.hpp"

namespace kassay {

enum class Listener { none, wanted };

/// Tries it out, since a container may forbid what the kernel has.
[[nodiscard]] bool can_filter(Listener listener);

/// Returns the listener, if there is supervision.
[[nodiscard]] Fd restrict_calls(const Mechanisms& mechanisms);

}  // namespace kassay
