#include "report/html.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/checks.hpp"
#include "report/markup.hpp"
#include "report/plots.hpp"
#include "report/terminal.hpp"

namespace kassay {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2127; --dim: #59636e; --page: #fff; --rule: #d5dae0;
  --good: #176f35; --bad: #b8232c; --open: #8a5a00; --own: #0a63c9; --rival: #ad4a10 }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ec; --dim: #9aa4af; --page: #14171b; --rule: #3a414a;
  --good: #5ccb7a; --bad: #ff8a85; --open: #e3b341; --own: #6cb0ff; --rival: #f5a15c } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page); max-width: 66rem;
  margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem } h2 { font-size: 1.2rem; border-top: 1px solid var(--rule); padding-top: 1rem; margin-top: 2rem }
h3 { font-size: 1rem; margin: 1.2rem 0 .3rem } .dim, th { color: var(--dim) } .lead { font-size: 1.1rem; margin: .6rem 0 }
.faster, .qualified { color: var(--good) } .slower, .rejected, .error { color: var(--bad) }
.inconclusive, .mixed, .warning { color: var(--open) } .own { color: var(--own) } .rival { color: var(--rival) }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(17rem, 1fr)); gap: .5rem 2rem; align-items: start }
svg { width: 100%; max-width: 29rem } svg text { font-size: 11px; fill: var(--dim) } svg circle { fill: currentColor }
.axis { stroke: var(--rule) } .parity { stroke: var(--dim) } .margin { fill: var(--rule) }
.roof { stroke: var(--dim); stroke-width: 1.5 }
.interval { stroke: currentColor; stroke-width: 3 } .area { fill: currentColor; opacity: .6 }
.strokes { stroke: currentColor; stroke-width: 1.5; stroke-linecap: round; opacity: .7 }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { text-align: left; padding: .15rem 1rem .15rem 0; font-weight: normal } meter { width: 5rem }
pre { white-space: pre-wrap; margin: .2rem 0; font-size: 13px } summary { cursor: pointer; margin: .4rem 0 }
</style>
)";

using Cells = std::vector<std::string>;

/// The cells are markup already.
std::string table(const Cells& header, const std::vector<Cells>& rows) {
  std::string text =
      fmt::format("<div class=\"scroll\"><table><tr><th>{}</th></tr>\n", fmt::join(header, "</th><th>"));
  for (const Cells& row : rows) text += fmt::format("<tr><td>{}</td></tr>\n", fmt::join(row, "</td><td>"));
  return text + "</table></div>\n";
}

std::string tinted(std::string_view word) { return fmt::format("<b class=\"{0}\">{0}</b>", word); }

std::string findings(const std::vector<Finding>& list) {
  std::string text;
  for (const Finding& finding : list) {
    text +=
        fmt::format("<h3>{} {}</h3><pre>{}</pre><p class=\"dim\">→ {}</p>\n", tinted(name(finding.severity)),
                    xml_text(finding.code), xml_text(trim(finding.observed)), xml_text(finding.remedy));
  }
  return text;
}

std::string decision(const Evidence& evidence, const CandidateResult& candidate) {
  std::string text = fmt::format("<p class=\"lead\">{}: {}", xml_text(evidence.arms[candidate.arm].name),
                                 tinted(name(candidate.verdict)));
  if (candidate.speedup) text += ", " + format_speedup(*candidate.speedup);
  if (candidate.verdict == Verdict::rejected)
    text += fmt::format(" ({})", xml_text(candidate.findings.back().code));
  if (!candidate.decision.empty()) text += "<br>" + xml_text(candidate.decision);
  if (candidate.accuracy) text += "<br>" + describe_accuracy(evidence, candidate);
  return text + "</p>\n";
}

std::string times(const Evidence& evidence, const CandidateResult& candidate) {
  std::vector<Cells> rows;
  std::string plots;
  for (const CaseResult& result : candidate.cases) {
    const CaseEvidence& facts = evidence.cases[result.index];
    const ArmTimes& rival = result.rival();
    const std::string rival_name = xml_text(evidence.arms[rival.arm].name);
    rows.push_back({xml_text(facts.sizes.name), tinted(name(result.verdict)),
                    format_speedup(result.comparison.speedup),
                    result.testimony ? format_testimony(*result.testimony) : "no",
                    format_time(result.candidate.time), format_time(result.candidate.call_time), rival_name,
                    format_time(rival.time), describe_ceiling(result)});
    plots += fmt::format(
        "<h3>{}: <span class=\"own\">{}</span> and <span class=\"rival\">{}</span></h3>\n<div "
        "class=\"plots\">{}{}{}</div>\n",
        xml_text(facts.sizes.name), xml_text(evidence.arms[candidate.arm].name), rival_name,
        distribution_plot(*facts.measurement, result), history_plot(*facts.measurement, result),
        clock_plot(*facts.measurement, result));
  }
  return fmt::format("<div class=\"plots\">{}{}</div>\n", speedup_plot(evidence, candidate),
                     roofline_plot(evidence, candidate)) +
         table({"case", "verdict", "speedup", "witnessed", "time", "call time", "fastest baseline",
                "its time", "of the ceiling"},
               rows) +
         plots;
}

std::string errors(const Evidence& evidence, std::size_t arm) {
  std::vector<Cells> rows;
  for (const CaseEvidence& facts : evidence.cases) {
    for (const OutputError& error : facts.qualifications[arm].value().errors) {
      const auto beside = [&](double value, double limit) {
        return error.rule ? fmt::format("{:.2g}", value) : fmt::format("{:.2g} of {:.2g}", value, limit);
      };
      rows.push_back({xml_text(facts.sizes.name), xml_text(error.output), std::string(name(error.family)),
                      beside(error.rms, error.rms_limit), beside(error.worst, error.worst_limit),
                      error.rule ? xml_text(*error.rule)
                                 : fmt::format("<meter value=\"{:.3f}\"></meter>", error.share_of_limit())});
    }
  }
  return fmt::format(
      "<h3>Checks</h3><p>{}</p><details><summary>Errors against their limits</summary>{}</details>\n",
      xml_text(checks_summary(evidence, arm)),
      table({"case", "output", "inputs", "RMS error", "worst element", "share of the limit"}, rows));
}

std::string kernels(const Evidence& evidence) {
  std::vector<Cells> rows;
  for (const ArmEvidence& arm : evidence.arms) {
    for (const KernelUsage& kernel : arm.kernels) {
      rows.push_back({xml_text(arm.name), std::to_string(kernel.registers), format_bytes(kernel.shared_bytes),
                      format_bytes(kernel.local_bytes), xml_text(kernel.name)});
    }
  }
  if (rows.empty()) return "";
  return "<h2>Kernels</h2>\n" +
         table({"arm", "registers", "static shared memory", "spills and stack", "kernel"}, rows);
}

std::string provenance(const Evidence& evidence) {
  std::vector<Cells> rows;
  for (const Exhibit& exhibit : evidence.provenance.exhibits) {
    rows.push_back({std::string(name(exhibit.kind)), xml_text(fs::path(exhibit.origin).filename().string()),
                    xml_text(exhibit.stored_as.value_or("")), xml_text(exhibit.sha256.substr(0, 16))});
  }
  std::string text = fmt::format(
      "<h2>Evidence</h2><pre>{}</pre><p>{} {}</p>\n", xml_text(shell_line(evidence.provenance.command)),
      xml_text(evidence.toolchain), xml_text(fmt::format("{}", fmt::join(evidence.flags, " "))));
  text += table({"kind", "of", "in the record", "SHA-256"}, rows);
  for (const std::string& lack : evidence.provenance.lacks)
    text += fmt::format("<p class=\"dim\">The record lacks {}.</p>\n", xml_text(lack));
  return text;
}

}  // namespace

std::string html_report(const Evidence& evidence, const std::vector<CandidateResult>& candidates) {
  std::string page =
      fmt::format("{0}<title>kassay: {1}</title>\n<h1>{1}</h1>\n", head, xml_text(evidence.problem_name));
  for (const CandidateResult& candidate : candidates) page += decision(evidence, candidate);
  page += fmt::format("<p class=\"dim\">{}</p>\n{}", xml_text(describe_conditions(evidence)),
                      findings(evidence.findings));
  for (const CandidateResult& candidate : candidates) {
    const ArmEvidence& arm = evidence.arms[candidate.arm];
    page += fmt::format("<h2>{}</h2>\n", xml_text(arm.name));
    if (!candidate.cases.empty()) page += times(evidence, candidate);
    if (candidate.verdict != Verdict::rejected && !evidence.task) page += errors(evidence, candidate.arm);
    page += findings(candidate.findings);
    if (arm.reproduce)
      page += fmt::format("<p class=\"dim\">To reproduce:</p><pre>{}</pre>\n", xml_text(*arm.reproduce));
  }
  return page + kernels(evidence) + provenance(evidence) + "</html>\n";
}

}  // namespace kassay
