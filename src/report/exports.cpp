#include "report/exports.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "record/csv.hpp"
#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/terminal.hpp"
#include "report/traces.hpp"

namespace kassay {
namespace {

using Candidates = std::vector<CandidateResult>;

std::string markdown_findings(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("- **{}** {}: {} → {}\n", name(finding.severity), markdown_text(finding.code),
                        markdown_text(finding.observed), markdown_text(finding.remedy));
  }
  return text.empty() ? "" : '\n' + text;
}

std::string markdown(const Evidence& evidence, const Candidates& candidates) {
  std::string text = fmt::format("## kassay: {}\n", markdown_text(evidence.problem_name));
  for (const CandidateResult& candidate : candidates) {
    text += fmt::format("\n### {}: {}{}\n", markdown_text(evidence.arms[candidate.arm].name),
                        name(candidate.verdict),
                        candidate.speedup ? ", " + format_speedup(*candidate.speedup) : "");
    if (!candidate.decision.empty()) text += fmt::format("\n{}\n", markdown_text(candidate.decision));
    if (candidate.accuracy) text += fmt::format("\n{}\n", describe_accuracy(evidence, candidate));
    if (!candidate.cases.empty())
      text +=
          "\n| case | time | fastest baseline | its time | speedup | verdict |\n|---|---|---|---|---|---|\n";
    for (const CaseResult& result : candidate.cases) {
      text += fmt::format(
          "| {} | {} | {} | {} | {} | {} |\n", markdown_text(evidence.cases[result.index].sizes.name),
          format_time(result.candidate.time), markdown_text(evidence.arms[result.rival().arm].name),
          format_time(result.rival().time), format_speedup(result.comparison.speedup), name(result.verdict));
    }
    text += markdown_findings(candidate.findings);
  }
  if (!evidence.findings.empty()) text += "\n### About this run\n" + markdown_findings(evidence.findings);
  return fmt::format("{}\n{}\n", text, markdown_text(trim(describe_conditions(evidence))));
}

std::string csv(const Evidence& evidence, const Candidates& candidates) {
  std::string text =
      "candidate,verdict,case,case_verdict,time_us,call_time_us,baseline,baseline_time_us,speedup,low,high\n";
  for (const CandidateResult& candidate : candidates) {
    const std::string start =
        fmt::format("{},{}", csv_text(evidence.arms[candidate.arm].name), name(candidate.verdict));
    if (candidate.cases.empty()) text += start + ",,,,,,,,,\n";
    for (const CaseResult& result : candidate.cases) {
      const Speedup& speedup = result.comparison.speedup;
      text += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", start,
                          csv_text(evidence.cases[result.index].sizes.name), name(result.verdict),
                          Micros(result.candidate.time).count(), Micros(result.candidate.call_time).count(),
                          csv_text(evidence.arms[result.rival().arm].name),
                          Micros(result.rival().time).count(), speedup.estimate, speedup.low, speedup.high);
    }
  }
  return text;
}

/// A test for being right, and one for each timed case, which fails if it is slower and is skipped if
/// undecided.
std::string junit_suite(const Evidence& evidence, const CandidateResult& candidate) {
  const std::string title = xml_text(evidence.arms[candidate.arm].name);
  std::string tests;
  std::size_t failures = 0;
  std::size_t skipped = 0;
  const auto add = [&](const std::string& test, Verdict verdict, const std::string& message,
                       const std::string& detail) {
    const bool fails = verdict == Verdict::rejected || verdict == Verdict::slower;
    const bool skips = verdict == Verdict::inconclusive;
    failures += fails ? 1 : 0;
    skipped += skips ? 1 : 0;
    tests += fmt::format("    <testcase classname=\"{}\" name=\"{}\">", title, xml_text(test));
    if (fails || skips)
      tests += fmt::format("<{} message=\"{}\"/>", fails ? "failure" : "skipped", xml_text(message));
    tests += fmt::format("<system-out>{}</system-out></testcase>\n", xml_text(detail));
  };
  std::string findings;
  for (const Finding& finding : candidate.findings)
    findings += fmt::format("{}: {}\n", finding.code, finding.observed);
  const bool is_rejected = candidate.verdict == Verdict::rejected;
  const bool is_open = !evidence.unfinished_cases.empty() || (evidence.task && !candidate.is_within_budget);
  const Verdict otherwise = is_open ? Verdict::inconclusive : Verdict::qualified;
  add("qualifies", is_rejected ? Verdict::rejected : otherwise,
      is_rejected ? candidate.findings.back().code : "undecided", findings);
  for (const CaseResult& result : candidate.cases) {
    const std::string outcome =
        fmt::format("{}, {}", name(result.verdict), format_speedup(result.comparison.speedup));
    add(evidence.cases[result.index].sizes.name, result.verdict, outcome, outcome);
  }
  return fmt::format(
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n", title,
      candidate.cases.size() + 1, failures, skipped, tests);
}

std::string junit(const Evidence& evidence, const Candidates& candidates) {
  std::string suites;
  for (const CandidateResult& candidate : candidates) suites += junit_suite(evidence, candidate);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">\n{}</testsuites>\n",
      xml_text(evidence.problem_name), suites);
}

}  // namespace

std::string export_report(const Evidence& evidence, const Candidates& candidates, Format format) {
  switch (format) {
    case Format::markdown: return markdown(evidence, candidates);
    case Format::csv: return csv(evidence, candidates);
    case Format::junit: return junit(evidence, candidates);
    case Format::traces: return traces(evidence, candidates);
    default: return html_report(evidence, candidates);
  }
}

}  // namespace kassay
