// A job as the command line that asks for it.
#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// The options of `compare` that differ from their defaults, a word each, without the device, the seed and
/// the record. Two spellings of a job give the same words.
[[nodiscard]] std::vector<std::string> options_of(const Job& job);

/// For a rejected candidate: the least that rejects it again, on the same inputs.
[[nodiscard]] std::string command_to_reproduce(const Job& job, const Evidence& evidence,
                                               const ArmEvidence& arm);

}  // namespace kassay
