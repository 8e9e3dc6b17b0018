// What the terminal report says of a candidate that passed its checks.
#pragma once

#include <string>

#include "analyse/evidence.hpp"

namespace kassay {

/// For each case and output, the family that came nearest to its limits.
[[nodiscard]] std::string errors_table(const Evidence& evidence, std::size_t arm);

/// What it was checked on, and what that check is able to catch.
[[nodiscard]] std::string checks_summary(const Evidence& evidence, std::size_t arm);

/// An arm's own memory; empty if unknown.
[[nodiscard]] std::string peak_of(const CaseEvidence& facts, std::size_t arm);

}  // namespace kassay
