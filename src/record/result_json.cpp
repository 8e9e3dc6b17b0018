#include "record/result_json.hpp"

#include "analyse/gate.hpp"
#include "analyse/machine.hpp"
#include "base/json.hpp"

namespace kassay {

static void to_json(Json& json, const Finding& finding) {
  json = {{"code", finding.code},
          {"severity", finding.severity},
          {"observed", finding.observed},
          {"remedy", finding.remedy}};
}

static void to_json(Json& json, const Speedup& speedup) {
  json = {{"estimate", speedup.estimate}, {"low", speedup.low}, {"high", speedup.high}};
}

static void to_json(Json& json, const Testimony& testimony) {
  json = {{"speedup", testimony.speedup},
          {"visible_lie", testimony.visible_lie},
          {"confirms", testimony.finds == Testimony::Finds::saving}};
}

static void to_json(Json& json, const OutputError& error) {
  json = {{"output", error.output},   {"family", error.family},
          {"rms", error.rms},         {"rms_limit", error.rule ? Json() : Json(error.rms_limit)},
          {"worst", error.worst},     {"worst_limit", error.rule ? Json() : Json(error.worst_limit)},
          {"largest", error.largest}, {"override", error.rule}};
}

static void to_json(Json& json, const KernelUsage& kernel) {
  json = {{"name", kernel.name},
          {"registers", kernel.registers},
          {"shared_bytes", kernel.shared_bytes},
          {"local_bytes", kernel.local_bytes}};
}

static void to_json(Json& json, const FamilyEvidence& facts) {
  json = {{"name", facts.family}, {"skipped", facts.skipped}};
}

static void to_json(Json& json, const MutantTrial& trial) {
  json = {{"mutant", trial.mutant},
          {"caught", trial.tried ? Json(trial.caught_by.has_value()) : Json()},
          {"caught_by", trial.caught_by}};
}

static void to_json(Json& json, const Ceilings& ceilings) {
  Json bandwidths = Json::array();
  for (const Bandwidth& level : ceilings.bandwidths)
    bandwidths.push_back({{"footprint_bytes", level.footprint_bytes}, {"bytes_per_s", level.bytes_per_s}});
  Json arithmetic = Json::object();
  for (const Arithmetic& peak : ceilings.arithmetic)
    arithmetic[std::string(name(peak.precision))] = peak.flops_per_s;
  json = {{"bandwidths", bandwidths},
          {"flops_per_s", arithmetic},
          {"launch_floor_us", Micros(ceilings.launch_floor).count()},
          {"disturbed", ceilings.were_disturbed}};
}

static void to_json(Json& json, const DeviceInfo& device) {
  json = {{"id", device.id.text()},
          {"name", device.name},
          {"cache_bytes", device.cache_bytes},
          {"architecture", device.architecture},
          {"driver", device.driver},
          {"cores", device.cores}};
}

namespace {

constexpr int schema = 1;

Json arm_json(const ArmEvidence& arm) {
  return {{"name", arm.name},
          {"source", arm.source},
          {"flags", arm.flags},
          {"build_cached", arm.build_cached},
          {"kernels", arm.kernels}};
}

/// What is known of one arm in one case; what was not measured is null.
Json arm_in_case(const Qualification& seen, const ArmTimes* times) {
  const auto micros = [&](Nanos ArmTimes::*time) {
    return times == nullptr ? Json() : Json(Micros(times->*time).count());
  };
  return {{"time_us", micros(&ArmTimes::time)},
          {"call_time_us", micros(&ArmTimes::call_time)},
          {"process_floor_us", micros(&ArmTimes::process_floor)},
          {"clock_mhz", times == nullptr ? Json() : Json(times->clock_mhz)},
          {"first_call_us", Micros(seen.first_call).count()},
          {"peak_bytes", seen.peak_bytes},
          {"deterministic", seen.errors.empty() ? Json() : Json(seen.is_deterministic)},
          {"errors", seen.errors}};
}

Json ceiling_json(const CaseResult& result) {
  if (!result.roofline) return {};
  const Roofline& roofline = *result.roofline;
  const double share = roofline.share(result.candidate.time);
  return {{"bound", roofline.bound},
          {"floor_us", Micros(roofline.floor).count()},
          {"traffic_bytes", roofline.traffic_bytes},
          {"share", share},
          {"most_to_gain", std::max(1.0, 1 / share)}};
}

Json conditions_json(const Measurement& measurement, Regime regime) {
  const TurnPlan& plan = measurement.plan;
  return {{"cache", plan.cache}, {"launch", plan.launch},
          {"timer", plan.timer}, {"gated", plan.gate_bound.has_value()},
          {"regime", regime},    {"longest_turn_calls", plan.calls}};
}

Json case_json(const Evidence& evidence, const CaseEvidence& facts, std::size_t arm,
               const CaseResult* result) {
  Json axes = Json::object();
  for (const Axis& axis : facts.sizes.axes) axes[axis.name] = axis.size;
  Json json = {{"name", facts.sizes.name},
               {"axes", axes},
               {"tensor_bytes", facts.sizes.bytes()},
               {"flops", facts.sizes.flops},
               {"verdict", result == nullptr ? Verdict::qualified : result->verdict},
               {"speedup", result == nullptr ? Json() : Json(result->comparison.speedup)}};
  json.update(
      arm_in_case(facts.qualifications[arm].value(), result == nullptr ? nullptr : &result->candidate));
  json.update(
      {{"families", facts.families}, {"probe_skipped", facts.probe_skipped}, {"self_test", facts.self_test}});
  json["baselines"] = Json::array();
  if (result == nullptr) return json;

  for (std::size_t i = 0; i < result->baselines.size(); ++i) {
    const ArmTimes& times = result->baselines[i];
    Json baseline = {{"name", evidence.arms[times.arm].name}, {"speedup", result->comparison.each[i]}};
    baseline.update(arm_in_case(facts.qualifications[times.arm].value(), &times));
    json["baselines"].push_back(baseline);
  }
  json["fastest_baseline"] = evidence.arms[result->rival().arm].name;
  json["speedup_of_totals"] = result->comparison.totals;
  json["witness"] = result->testimony;
  json["ceiling"] = ceiling_json(*result);
  json["rounds"] = result->rounds;
  const std::optional<RoundCount> count = count_rounds(*facts.measurement);
  json["disturbed_rounds"] = count ? Json(count->disturbed) : Json();
  json["repeated_rounds"] = count ? Json(count->repeated) : Json();
  json["measuring_s"] = facts.measurement->wall_time.count();
  json["conditions"] = conditions_json(*facts.measurement, evidence.settings.regime);
  return json;
}

Json candidate_json(const Evidence& evidence, const CandidateResult& candidate) {
  Json cases = Json::array();
  for (std::size_t i = 0; candidate.verdict != Verdict::rejected && i < evidence.cases.size(); ++i) {
    cases.push_back(case_json(evidence, evidence.cases[i], candidate.arm,
                              candidate.cases.empty() ? nullptr : &candidate.cases[i]));
  }
  Json edge_cases = Json::array();
  for (const EdgeEvidence& facts : evidence.edge_cases) {
    edge_cases.push_back({{"name", facts.edge.name},
                          {"supported", facts.edge.duty == Duty::answer},
                          {"outcome", facts.outcomes[candidate.arm]},
                          {"skipped", facts.skipped}});
  }
  // A reader of one candidate, such as a line of results, must not miss what its verdict is subject to.
  std::vector<Finding> findings = candidate.findings;
  findings.insert(findings.end(), evidence.findings.begin(), evidence.findings.end());
  Json json = arm_json(evidence.arms[candidate.arm]);
  json.update({{"verdict", candidate.verdict},
               {"speedup", candidate.speedup},
               {"decision", candidate.decision.empty() ? Json() : Json(candidate.decision)},
               {"findings", findings},
               {"reproduce", evidence.arms[candidate.arm].reproduce},
               {"cases", cases},
               {"edge_cases", edge_cases}});
  if (evidence.settings.goal == Goal::gate) json["gate"] = gate_outcome(evidence, candidate);
  if (const auto& found = candidate.accuracy) {
    json["accuracy"] = {
        {"metric", evidence.task->metric},
        {"examples", evidence.task->examples},
        {"baseline", found->baseline},
        {"candidate", found->candidate},
        {"worse", {{"estimate", found->worse}, {"low", found->worse_low}, {"high", found->worse_high}}},
        {"max_worse", evidence.settings.max_worse},
        {"within_budget", candidate.is_within_budget}};
  }
  return json;
}

Json settings_json(const Settings& settings) {
  return {{"command", settings.goal},
          {"cache", settings.cache},
          {"regime", settings.regime},
          {"launch", settings.launch},
          {"sanitize", settings.sanitize},
          {"alpha", Settings::alpha},
          {"margin", settings.margin},
          {"resolution", settings.resolution},
          {"budget_s", settings.budget.count()},
          {"timeout_s", settings.timeout.count()}};
}

}  // namespace

std::string result_json(const Evidence& evidence, const std::vector<CandidateResult>& candidates,
                        const fs::path& record) {
  Json results = Json::array();
  for (const CandidateResult& candidate : candidates) results.push_back(candidate_json(evidence, candidate));
  Json baselines = Json::array();
  for (const ArmEvidence& arm : evidence.arms) {
    if (arm.role != Role::baseline) continue;
    baselines.push_back(arm_json(arm));
    baselines.back().update({{"qualified", arm.qualified}, {"findings", arm.findings}});
  }

  const Json json = {{"schema", schema},
                     {"kassay", KASSAY_VERSION},
                     {"problem", {{"name", evidence.problem_name}, {"path", evidence.problem_path}}},
                     {"candidates", results},
                     {"baselines", baselines},
                     {"findings", evidence.findings},
                     {"device", evidence.device},
                     {"ceilings", evidence.ceilings},
                     {"toolchain", {{"version", evidence.toolchain}, {"flags", evidence.flags}}},
                     {"settings", settings_json(evidence.settings)},
                     {"precision", evidence.precision},
                     {"partial", !evidence.unfinished_cases.empty()},
                     {"seed", evidence.seed},
                     {"record", record.string()}};
  return dump(json, 2) + "\n";
}

std::string confirmation_json(const std::vector<Confirmation>& candidates, const fs::path& folder) {
  Json results = Json::array();
  for (const Confirmation& candidate : candidates) {
    Json cases = Json::array();
    for (const CaseConfirmation& one : candidate.cases) {
      Json elsewhere = Json::object();
      for (const auto& [condition, verdict] : one.elsewhere) elsewhere[condition] = verdict;
      cases.push_back(
          {{"name", one.name}, {"verdict", one.verdict}, {"speedup", one.speedup}, {"elsewhere", elsewhere}});
    }
    Json devices = Json::array();
    for (const JobScore& score : candidate.devices) {
      devices.push_back({{"device", score.device},
                         {"device_name", score.device_name},
                         {"verdict", score.verdict},
                         {"speedup", score.speedup}});
    }
    results.push_back({{"name", candidate.name},
                       {"verdict", candidate.verdict},
                       {"speedup", candidate.speedup},
                       {"decision", candidate.decision.empty() ? Json() : Json(candidate.decision)},
                       {"findings", candidate.findings},
                       {"cases", cases},
                       {"devices", devices}});
  }
  Json reversals = Json::array();
  for (const Reversal& one : reversals_of(candidates))
    reversals.push_back(
        {{"name", one.id}, {"rival", one.rival}, {"wins_on", one.wins_on}, {"loses_on", one.loses_on}});
  return dump({{"schema", schema},
               {"candidates", results},
               {"reversals", reversals},
               {"record", folder.string()}},
              2) +
         "\n";
}

std::string doctor_json(const std::vector<Diagnosis>& diagnoses) {
  Json checks = Json::array();
  for (const Diagnosis& one : diagnoses) {
    checks.push_back({{"topic", one.topic},
                      {"health", one.health},
                      {"observed", one.observed},
                      {"advice", one.advice.empty() ? Json() : Json(one.advice)}});
  }
  return dump({{"schema", schema}, {"checks", checks}}, 2) + "\n";
}

std::string pitfalls_json(const std::vector<Pitfall>& pitfalls) {
  Json rows = Json::array();
  for (const Pitfall& one : pitfalls) {
    rows.push_back({{"name", one.name},
                    {"naive_speedup", one.naive_speedup},
                    {"shows", one.shows()},
                    {"verdict", one.truth.verdict},
                    {"speedup", one.truth.speedup},
                    {"findings", one.truth.findings}});
  }
  return dump({{"schema", schema}, {"pitfalls", rows}}, 2) + "\n";
}

std::string verification_json(const std::vector<std::string>& faults) {
  return dump({{"schema", schema}, {"consistent", faults.empty()}, {"faults", faults}}, 2) + "\n";
}

std::string manifest_json(int format, const std::map<std::string, std::string>& hashes) {
  return dump({{"kassay_record", format}, {"sha256", hashes}}, 2) + "\n";
}

std::string error_json(std::string_view message) {
  return dump({{"schema", schema}, {"error", message}, {"candidates", Json::array()}}, 2) + "\n";
}

}  // namespace kassay
