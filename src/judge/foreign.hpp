// Problems in other projects' formats, which python/kassay/_worker/formats reads. Their input source answers
// three questions in JSON: "problem", "case INDEX", and "ruling" on the results in the first slot.
#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// A GPU MODE task, or a FlashInfer-Bench or SOL-ExecBench definition or solution.
[[nodiscard]] bool is_foreign(const fs::path& file);

/// Records the problem's files and workloads, and takes its tests out of the cases that are timed. Call it
/// once the contest has its cases and its source.
void adopt_foreign(Contest& contest);

/// Throws an ArmFailure if the rule gives no answer.
[[nodiscard]] Ruling ask_for_ruling(Worker& source, const Case& sizes);

}  // namespace kassay
