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
  std::size_t arm = 0;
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
  std::vector<Ruling> rulings;

  /// Null if the rule saw no result of that arm.
  [[nodiscard]] const Ruling* ruling_on(std::size_t arm) const;
};

struct ForeignEvidence {
  ForeignFormat format = ForeignFormat::gpu_mode;
  /// In ISO 8601.
  std::string timestamp;
  /// For each arm, the name that its file gives it.
  std::vector<std::string> solutions;
  /// The timed ones, and then those that are only checked.
  std::vector<ForeignCase> cases;
};

struct Evidence;

/// Absent unless the rule fails a candidate that qualified, or passes a rejected one in every case.
[[nodiscard]] std::optional<Finding> dissent_of(const Evidence& evidence, std::size_t arm);

}  // namespace kassay
