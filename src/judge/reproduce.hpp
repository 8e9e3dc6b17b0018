#pragma once

#include <string>

#include "judge/contest.hpp"

namespace kassay {

/// The command that gives a rejected candidate the inputs that it failed on. For a callable of the Python
/// API, whose files are gone by then, it is the arguments to add.
[[nodiscard]] std::string command_to_reproduce(const Job& job, const Evidence& evidence,
                                               const ArmEvidence& arm);

}  // namespace kassay
