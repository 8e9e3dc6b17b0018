// The keeper's answers to the calls that a seccomp filter cannot decide: those aimed at a process, and those
// that change a file's mode or times.
#pragma once

#include "confine/confinement.hpp"

namespace kassay {

/// Answers the one call that waits at `listener`. `group` is the process group of all confined processes.
void answer_call(const Fd& listener, const Confinement& confinement, int group);

}  // namespace kassay
