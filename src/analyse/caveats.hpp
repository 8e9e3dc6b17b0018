#pragma once

#include "analyse/result.hpp"

namespace kassay {

/// What a reader of this candidate's verdicts should know: why one is withheld, what would decide another.
[[nodiscard]] std::vector<Finding> caveats_for(const Evidence& evidence, const CandidateResult& candidate);

[[nodiscard]] std::optional<Finding> nondeterminism_of(const Evidence& evidence, std::size_t arm);

}  // namespace kassay
