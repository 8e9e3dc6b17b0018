// Landlock: which files a process may read and write. It also bars tracing any process outside, which covers
// that process's memory, environment and descriptors under /proc.
#pragma once

#include "confine/confinement.hpp"

namespace kassay {

/// 0 without Landlock.
[[nodiscard]] int landlock_abi();

void restrict_files(const Confinement& confinement);

}  // namespace kassay
