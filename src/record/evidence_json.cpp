#include "record/evidence_json.hpp"

#include <algorithm>
#include <cmath>

#include "base/json.hpp"

// This file alone uses nlohmann::json, and not the ordered Json, whose conversions of these types differ.
#define KASSAY_STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

namespace kassay {

KASSAY_STORED(Finding, code, severity, observed, remedy)
KASSAY_STORED(Axis, name, size)
KASSAY_STORED(Tensor, name, dtype, shape, access)
KASSAY_STORED(Case, name, axes, tensors, flops)
KASSAY_STORED(DeviceId, kind, index)
KASSAY_STORED(DeviceInfo, id, name, cache_bytes, architecture, driver, cores)
KASSAY_STORED(Bandwidth, footprint_bytes, bytes_per_s)
KASSAY_STORED(Arithmetic, precision, flops_per_s)
KASSAY_STORED(Ceilings, bandwidths, arithmetic, launch_floor, were_disturbed)
KASSAY_STORED(Settings, goal, cache, regime, launch, timer, margin, resolution, budget, timeout, max_worse,
              sanitize)
KASSAY_STORED(Ruling, case_name, passes, reason, correctness)
KASSAY_STORED(KernelUsage, name, registers, shared_bytes, local_bytes)
KASSAY_STORED(ArmEvidence, name, role, source, flags, build_cached, qualified, findings, failed_case,
              reproduce, solution, rulings, kernels)
KASSAY_STORED(OutputError, output, family, rms, rms_limit, worst, worst_limit, largest, rule)
KASSAY_STORED(Qualification, errors, first_call, later_call, peak_bytes, is_deterministic)
KASSAY_STORED(FamilyEvidence, family, skipped)
KASSAY_STORED(MutantTrial, mutant, tried, caught_by)
KASSAY_STORED(EdgeCase, name, variation, duty)
KASSAY_STORED(EdgeEvidence, edge, outcomes, skipped)
KASSAY_STORED(TurnPlan, calls, cache, timer, launch, gate_bound, memory)
KASSAY_STORED(Measurement, plan, wall_time)
KASSAY_STORED(CaseEvidence, sizes, qualifications, measurement, is_blind, families, probe_skipped, self_test)
KASSAY_STORED(TaskEvidence, metric, examples)
KASSAY_STORED(ForeignCase, name, workload)
KASSAY_STORED(ForeignEvidence, format, timestamp, cases)
KASSAY_STORED(Exhibit, kind, origin, stored_as, sha256)
KASSAY_STORED(Provenance, command, directory, exhibits, lacks)
KASSAY_STORED(Evidence, problem_name, problem_path, device, toolchain, flags, settings, arms, cases, findings,
              seed, seed_was_known, precision, edge_cases, task, foreign, provenance, unfinished_cases,
              ceilings)

std::string evidence_json(const Evidence& evidence) {
  return nlohmann::json(evidence).dump(1, ' ', /*ensure_ascii=*/true,
                                       nlohmann::json::error_handler_t::replace) +
         '\n';
}

std::string ceilings_json(const Ceilings& ceilings) { return nlohmann::json(ceilings).dump(); }

std::optional<Ceilings> parse_ceilings(std::string_view text) try {
  return nlohmann::json::parse(text, refusing_deep_nesting<nlohmann::json>).get<Ceilings>();
} catch (const std::exception&) {
  return std::nullopt;
}

Evidence parse_evidence(std::string_view text) {
  auto evidence = nlohmann::json::parse(text, refusing_deep_nesting<nlohmann::json>).get<Evidence>();
  const std::size_t arms = evidence.arms.size();
  const auto lacks_a_cause = [](const ArmEvidence& arm) { return !arm.qualified && arm.findings.empty(); };
  const auto misfits = [&](const EdgeEvidence& facts) { return facts.outcomes.size() != arms; };
  bool is_whole = std::ranges::none_of(evidence.arms, lacks_a_cause) &&
                  std::ranges::none_of(evidence.edge_cases, misfits);
  for (const CaseEvidence& facts : evidence.cases) {
    // A case is left unchecked once every candidate is out.
    for (std::size_t arm = 0; arm < arms; ++arm) {
      const ArmEvidence& own = evidence.arms[arm];
      const bool is_due = own.qualified && (own.role == Role::candidate || facts.measurement);
      is_whole &= !is_due || (facts.qualifications.size() == arms && facts.qualifications[arm]);
    }
    const auto is_timed = [](const CaseEvidence& other) { return other.measurement.has_value(); };
    const auto is_left = [](const ArmEvidence& arm) { return arm.qualified && arm.role == Role::candidate; };
    is_whole &=
        is_timed(facts) == is_timed(evidence.cases.front()) || std::ranges::none_of(evidence.arms, is_left);
  }
  if (!is_whole) throw std::invalid_argument("its arms and its cases do not fit together");
  return evidence;
}

}  // namespace kassay
