// A result as FlashInfer-Bench's or SOL-ExecBench's traces: a line of JSON for each candidate and workload.
#pragma once

#include "analyse/result.hpp"

namespace kassay {

/// Throws a UsageError unless the problem had one of those formats, and the candidates that qualify were
/// timed.
[[nodiscard]] std::string traces(const Evidence& evidence, const std::vector<CandidateResult>& candidates);

}  // namespace kassay
