#pragma once

#include "cli/options.hpp"
#include "record/verify.hpp"

namespace kassay {

enum ExitCode {
  succeeded = 0,
  failed = 1,
  bad_usage = 2,
  harness_failed = 3,
  undecided = 4,
  by_signal = 128
};

/// Runs `check`, `compare`, `task` or `gate`, leaves a record, and prints the result.
[[nodiscard]] int run_and_record(Invocation invocation);

[[nodiscard]] int verify(const Invocation& invocation);
[[nodiscard]] int report(const Invocation& invocation);
[[nodiscard]] int confirm(const Invocation& invocation);
[[nodiscard]] int doctor(const Invocation& invocation);
[[nodiscard]] int pitfalls(const Invocation& invocation);

[[nodiscard]] int batch(const Invocation& invocation);
/// `kassay batch-judge CHANNEL COMPILERS --device=DEVICE OPTION...`, which only a batch starts.
[[nodiscard]] int batch_judge(const std::vector<std::string>& words);

/// The invocation's job, with a gate's two files as its baseline and its candidate.
[[nodiscard]] Job job_of(const Invocation& invocation);

/// Throws a UsageError, which names the faults, unless the record verifies.
[[nodiscard]] Verification verified(const fs::path& record);

}  // namespace kassay
