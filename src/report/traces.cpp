#include "report/traces.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/json.hpp"

namespace kassay {
namespace {

constexpr std::string_view passed = "PASSED";
constexpr std::string_view incorrect = "INCORRECT_NUMERICAL";

std::string_view status_for(const Finding& cause) {
  const auto mentions = [&](std::string_view words) {
    return cause.observed.find(words) != std::string::npos;
  };
  if (cause.code == "load.failed") return "COMPILE_ERROR";
  if (cause.code == "run.timeout") return "TIMEOUT";
  if (cause.code == "output.malformed" && mentions(" has the shape ")) return "INCORRECT_SHAPE";
  if (cause.code == "output.malformed" && mentions(" has the dtype ")) return "INCORRECT_DTYPE";
  return cause.code == "output.wrong" || cause.code.starts_with("numerics.") ? incorrect : "RUNTIME_ERROR";
}

/// Tools choose kernels from the traces that passed, so one passes only if both kassay and the rule say so.
std::string_view status_of(const CandidateResult& candidate, const Ruling* ruling) {
  if (candidate.verdict == Verdict::rejected) return status_for(candidate.findings.back());
  return ruling == nullptr || ruling->passes ? passed : incorrect;
}

Json stored(const std::string& text) { return Json::parse(text, refusing_deep_nesting<Json>); }

Json correctness_of(const CandidateResult& candidate, std::size_t index, const Ruling* ruling) {
  Json json = ruling == nullptr ? Json::object() : stored(ruling->correctness);
  json["extra"]["rule_passes"] = ruling == nullptr ? Json() : Json(ruling->passes);
  json["extra"]["kassay_verdict"] =
      candidate.cases.empty() ? candidate.verdict : candidate.cases.at(index).verdict;
  return json;
}

/// Their speedup is over the reference, and not over the fastest baseline.
Json performance_of(const Evidence& evidence, const CaseResult& result) {
  using Millis = std::chrono::duration<double, std::milli>;
  for (std::size_t i = 0; i < result.baselines.size(); ++i) {
    if (evidence.arms[result.baselines[i].arm].source != "eager") continue;
    return {{"latency_ms", Millis(result.candidate.time).count()},
            {"reference_latency_ms", Millis(result.baselines[i].time).count()},
            {"speedup_factor", result.comparison.each[i].estimate}};
  }
  throw UsageError("a trace needs the reference's time; run again with eager among the --baselines");
}

Json evaluation_of(const Evidence& evidence, const CandidateResult& candidate, std::size_t index) {
  const Ruling* ruling = ruling_on(evidence.arms[candidate.arm], evidence.foreign->cases.at(index));
  const std::string_view status = status_of(candidate, ruling);
  std::string log;
  for (const Finding& finding : candidate.findings) {
    if (finding.severity == Severity::error || finding.code.starts_with("format."))
      log += fmt::format("{}: {}\n", finding.code, finding.observed);
  }
  return {{"status", status},
          {"environment",
           {{"hardware", evidence.device.name},
            {"libs", {{"kassay", KASSAY_VERSION}, {"toolchain", evidence.toolchain}}}}},
          {"timestamp", evidence.foreign->timestamp},
          {"log", log},
          {"correctness",
           status == passed || status == incorrect ? correctness_of(candidate, index, ruling) : Json()},
          {"performance", status == passed ? performance_of(evidence, candidate.cases.at(index)) : Json()}};
}

}  // namespace

std::string traces(const Evidence& evidence, const std::vector<CandidateResult>& candidates) try {
  if (!evidence.foreign || evidence.foreign->format == ForeignFormat::gpu_mode)
    throw UsageError(
        "only a FlashInfer-Bench or SOL-ExecBench definition has traces; choose another --format");
  std::string lines;
  for (const CandidateResult& candidate : candidates) {
    const ArmEvidence& arm = evidence.arms[candidate.arm];
    if (candidate.verdict == Verdict::qualified)
      throw UsageError("a trace that passes needs times, and this record has none; use `kassay compare`");
    for (std::size_t i = 0; i < evidence.cases.size(); ++i) {
      lines += dump({{"definition", evidence.problem_name},
                     {"workload", stored(evidence.foreign->cases.at(i).workload)},
                     {"solution", arm.solution.value_or(arm.name)},
                     {"evaluation", evaluation_of(evidence, candidate, i)}}) +
               '\n';
    }
  }
  return lines;
} catch (const UsageError&) {
  throw;
} catch (const std::exception& error) {
  throw UsageError(fmt::format("the record's workloads or rulings are damaged: {}", error.what()));
}

}  // namespace kassay
