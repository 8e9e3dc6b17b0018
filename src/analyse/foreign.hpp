// What the pass rule of another project's format said. It is reported beside the verdict, and decides
// nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"

namespace kassay {

enum class ForeignFormat { gpu_mode, flashinfer_bench, sol_execbench };

constexpr auto names_of(ForeignFormat /*tag*/) {
  return names("GPU MODE", "FlashInfer-Bench", "SOL-ExecBench");
}

/// On one result of one arm.
struct Ruling {
  std::string case_name;
  bool passes = false;
  /// Why not.
  std::string reason;
  /// The errors as the format's traces give them, in JSON.
  std::string correctness;
};

struct ForeignCase {
  std::string name;
  /// As the format wrote it, in JSON.
  std::string workload;
};

struct ForeignEvidence {
  ForeignFormat format = ForeignFormat::gpu_mode;
  /// In ISO 8601.
  std::string timestamp;
  /// The timed ones, and then those that are only checked.
  std::vector<ForeignCase> cases;
};

struct ArmEvidence;
struct Evidence;

/// Null if the rule saw no result of the arm in that case.
[[nodiscard]] const Ruling* ruling_on(const ArmEvidence& arm, const ForeignCase& one);

/// Absent unless the rule fails a candidate that qualified, or passes a rejected one in every case.
[[nodiscard]] std::optional<Finding> dissent_of(const Evidence& evidence, std::size_t arm);

}  // namespace kassay
