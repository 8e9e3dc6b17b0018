#include "batch/retry.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kassay {
namespace {

/// How libraries, compilers and the system speak of a shortage.
bool speaks_of_shortage(std::string_view text) {
  constexpr auto phrases =
      names("memory", "alloc", "resource", "no space", "killed", "did not finish", "not_initialized");
  return std::ranges::any_of(phrases, [lower = lowercase(text)](std::string_view phrase) {
    return lower.find(phrase) != std::string::npos;
  });
}

bool may_come_from_outside(const Finding& cause) {
  constexpr auto by_their_words = names("run.exception", "load.failed", "compile.failed");
  constexpr auto own = names("run.over_cap", "run.output_flood", "run.protocol");
  if (std::ranges::count(by_their_words, cause.code) > 0) return speaks_of_shortage(cause.observed);
  return cause.code.starts_with("run.") && std::ranges::count(own, cause.code) == 0;
}

const ArmEvidence& candidate_in(const Evidence& evidence) {
  return *std::ranges::find(evidence.arms, Role::candidate, &ArmEvidence::role);
}

bool lost_a_baseline(const Evidence& evidence) {
  return std::ranges::any_of(evidence.arms, [](const ArmEvidence& arm) {
    return arm.role == Role::baseline && !arm.qualified && may_come_from_outside(arm.findings.back());
  });
}

bool lost_a_check(const Evidence& evidence) {
  const auto is_loss = [](const Finding& finding) {
    return (finding.code.starts_with("oracle.") || finding.code == "problem.unchecked_case" ||
            finding.code == "format.no_ruling") &&
           speaks_of_shortage(finding.observed);
  };
  const auto lost_a_family = [](const CaseEvidence& facts) {
    return speaks_of_shortage(facts.probe_skipped.value_or("")) ||
           std::ranges::any_of(facts.families, [](const FamilyEvidence& family) {
             return family.skipped && speaks_of_shortage(*family.skipped);
           });
  };
  return std::ranges::any_of(evidence.findings, is_loss) ||
         std::ranges::any_of(candidate_in(evidence).findings, is_loss) ||
         std::ranges::any_of(evidence.cases, lost_a_family);
}

}  // namespace

bool is_in_doubt(const Evidence& evidence, Attempt attempt) {
  if (attempt == Attempt::last) return false;
  const ArmEvidence& candidate = candidate_in(evidence);
  if (candidate.qualified)  // either loss would flatter it
    return lost_a_baseline(evidence) || (attempt == Attempt::in_company && lost_a_check(evidence));
  const Finding& cause = candidate.findings.back();
  if (attempt == Attempt::in_company) return may_come_from_outside(cause);
  // As by Linux when another program takes the memory, or by an operator.
  return cause.observed.find("killed by SIGKILL") != std::string::npos;
}

std::optional<std::string> harness_fault_in(const Evidence& evidence) {
  const ArmEvidence& candidate = candidate_in(evidence);
  if (candidate.qualified || candidate.findings.back().code != "run.not_measurable") return std::nullopt;
  return candidate.findings.back().observed;
}

}  // namespace kassay
