#include "report/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analyse/gate.hpp"
#include "base/text.hpp"
#include "report/checks.hpp"
#include "report/columns.hpp"

namespace kassay {
namespace {

std::string format_finding(const Finding& finding) {
  std::string observed;
  for (const char letter : printable(trim(finding.observed)))
    observed += letter == '\n' ? "\n    | " : std::string(1, letter);
  return fmt::format("  {} {}: {}\n    → {}\n", name(finding.severity), finding.code, observed,
                     finding.remedy);
}

std::string shouted(std::string_view word) {
  std::string text(word);
  std::ranges::transform(text, text.begin(),
                         [](char letter) { return static_cast<char>(letter - 'a' + 'A'); });
  return text;
}

std::string gate_line(const Evidence& evidence, const CandidateResult& head) {
  const GateOutcome outcome = gate_outcome(evidence, head);
  std::string_view reason = outcome == GateOutcome::passed ? "no case is" : "a case may be";
  if (outcome == GateOutcome::failed) reason = "a case is";
  if (head.verdict == Verdict::rejected) return "Gate FAILED: the head is rejected.\n";
  return fmt::format("Gate {}: {} slower by more than {:g}%.\n", shouted(name(outcome)), reason,
                     100 * evidence.settings.margin);
}

std::string headline(const Evidence& evidence, const CandidateResult& candidate, Colour colour) {
  std::string verdict = shouted(name(candidate.verdict));
  if (colour == Colour::ansi) {
    int hue = 33;
    if (candidate.verdict == Verdict::faster || candidate.verdict == Verdict::qualified) hue = 32;
    if (candidate.verdict == Verdict::slower || candidate.verdict == Verdict::rejected) hue = 31;
    verdict = fmt::format("\x1b[1;{}m{}\x1b[0m", hue, verdict);
  }
  std::string line = fmt::format("{}: {}", one_line(evidence.arms[candidate.arm].name), verdict);
  if (candidate.verdict == Verdict::rejected) line += fmt::format(" ({})", candidate.findings.back().code);
  if (!candidate.speedup) return line + '\n';
  const auto& baselines = candidate.cases.front().baselines;
  return fmt::format(
      "{}, {} against {}{}\n", line, format_speedup(*candidate.speedup),
      baselines.size() == 1 ? one_line(evidence.arms[baselines.front().arm].name) : "the fastest baseline",
      candidate.cases.size() == 1 ? ""
                                  : fmt::format(" (geometric mean of {} cases)", candidate.cases.size()));
}

std::string times_table(const Evidence& evidence, const CandidateResult& candidate) {
  std::vector<Row> rows = {{"case", "arm", "time", "call time", "own memory", "speedup", "witnessed",
                            "verdict", "of the ceiling"}};
  for (const CaseResult& result : candidate.cases) {
    const CaseEvidence& facts = evidence.cases[result.index];
    const auto row = [&](const std::string& title, const ArmTimes& times, const std::string& speedup,
                         std::string_view verdict) {
      const bool is_own = times.arm == candidate.arm;
      const bool one_clock = facts.measurement->plan.timer == Timer::host;
      rows.push_back({title, one_line(evidence.arms[times.arm].name), format_time(times.time),
                      one_clock ? "" : format_time(times.call_time), peak_of(facts, times.arm), speedup,
                      is_own && result.testimony ? format_testimony(*result.testimony) : "",
                      std::string(verdict), is_own ? describe_ceiling(result) : ""});
    };
    const bool several = result.baselines.size() > 1;
    row(one_line(facts.sizes.name), result.candidate, format_speedup(result.comparison.speedup),
        name(result.verdict));
    for (std::size_t i = 0; i < result.baselines.size(); ++i) {
      row("", result.baselines[i], several ? format_speedup(result.comparison.each[i]) : "",
          several && i == result.comparison.fastest ? "(fastest baseline)" : "");
    }
  }
  return in_columns(rows);
}

std::string describe_timing(const TurnPlan& plan) {
  if (plan.timer == Timer::host) return "call time by the host's clock";
  return fmt::format("{} launches, {} device time by {}", name(plan.launch),
                     plan.gate_bound ? "gated" : "ungated", plan.timer == Timer::cupti ? "CUPTI" : "events") +
         ", unwitnessed";
}

std::string details(const Evidence& evidence, const CandidateResult& candidate) {
  std::string report;
  if (candidate.verdict == Verdict::qualified) report += errors_table(evidence, candidate.arm);
  if (!candidate.cases.empty()) report += times_table(evidence, candidate);
  if (candidate.accuracy)
    report +=
        fmt::format("{}  {}\n", candidate.cases.empty() ? "" : "\n", describe_accuracy(evidence, candidate));
  if (!evidence.task && candidate.verdict != Verdict::rejected)
    report += fmt::format("\n{}{}", checks_summary(evidence, candidate.arm),
                          candidate.findings.empty() ? "" : "\n");
  for (const Finding& finding : candidate.findings) report += format_finding(finding);
  if (const auto& command = evidence.arms[candidate.arm].reproduce)
    report += fmt::format("  To reproduce: {}\n", one_line(*command));
  if (candidate.cases.size() > 1) report += fmt::format("\n  {}\n", one_line(candidate.decision));
  return report;
}

std::string by_device(const Confirmation& candidate) {
  if (candidate.devices.size() < 2) return "";
  std::vector<Row> rows = {{"device", "speedup", "verdict"}};
  for (const JobScore& score : candidate.devices) {
    rows.push_back({one_line(fmt::format("{} ({})", score.device, score.device_name)),
                    format_speedup(score.speedup.value()), std::string(name(score.verdict))});
  }
  return '\n' + in_columns(rows);
}

}  // namespace

std::string format_speedup(const Speedup& speedup) {
  const int decimals = speedup.estimate < 10 ? 3 : 1;
  const double unit = std::pow(10, decimals);
  return fmt::format("{1:.{0}f}× [{2:.{0}f}, {3:.{0}f}]", decimals, speedup.estimate,
                     std::floor(speedup.low * unit) / unit, std::ceil(speedup.high * unit) / unit);
}

std::string format_testimony(const Testimony& testimony) {
  return fmt::format("≥ {:.2f}×", std::floor(100 * testimony.speedup.low) / 100);
}

std::string describe_ceiling(const CaseResult& result) {
  if (!result.roofline) return "";
  const double share = result.roofline->share(result.candidate.time);
  const double left = std::max(1.0, 1 / share);
  return fmt::format("{:.{}f}% ({}), ≤ {:.{}f}× left", 100 * share, share < 0.1 ? 1 : 0,
                     name(result.roofline->bound), left, left < 10 ? 1 : 0);
}

std::string describe_conditions(const Evidence& evidence) {
  std::set<std::string> timings;
  std::size_t calls = 0;
  for (const CaseEvidence& facts : evidence.cases) {
    if (!facts.measurement) continue;
    timings.insert(describe_timing(facts.measurement->plan));
    calls += static_cast<std::size_t>(
        std::ranges::count(facts.measurement->samples, Phase::timed, &Sample::phase));
  }
  const std::string device =
      fmt::format("{} ({})", one_line(evidence.device.name), evidence.device.id.text());
  const std::string contract =
      evidence.precision ? fmt::format(", with {} allowed for every arm", name(*evidence.precision)) : "";
  if (evidence.task)
    return fmt::format("Holds for {}, these examples and this set of processes, with 95% intervals.\n",
                       device);
  if (timings.empty()) return fmt::format("Checked on {}{}.\n", device, contract);
  return fmt::format(
      "Holds for {}{}: {} cache, {}, {} clocks, this set of processes.\n"
      "{:g}% intervals, {:g}% margin, {} timed calls, each on fresh inputs and checked.\n",
      device, contract, name(evidence.settings.cache), fmt::join(timings, " or "),
      name(evidence.settings.regime), 100 * (1 - Settings::alpha), 100 * evidence.settings.margin, calls);
}

std::string describe_accuracy(const Evidence& evidence, const CandidateResult& candidate) {
  const Accuracy& found = candidate.accuracy.value();
  return fmt::format("The {} goes from {:.5g} to {:.5g}: {:.2f}% worse [{:.2f}%, {:.2f}%]{}.",
                     name(evidence.task->metric), found.baseline, found.candidate, 100 * found.worse,
                     100 * found.worse_low, 100 * found.worse_high,
                     candidate.is_within_budget
                         ? fmt::format(", within the budget of {:g}%", 100 * evidence.settings.max_worse)
                         : "");
}

std::string describe_reversal(const Reversal& one) {
  return fmt::format("The ranking differs: {} beats {} on {}, and loses on {}.\n", one_line(one.id),
                     one_line(one.rival.value_or("the baselines")), one_line(one.wins_on),
                     one_line(one.loses_on));
}

std::string confirmation_report(const std::vector<Confirmation>& candidates, const fs::path& folder) {
  std::string report;
  for (const Confirmation& candidate : candidates) {
    report += fmt::format("{}: {}{}\n", one_line(candidate.name), shouted(name(candidate.verdict)),
                          candidate.speedup
                              ? fmt::format(", {} across fresh processes", format_speedup(*candidate.speedup))
                              : "");
    std::vector<Row> rows;
    for (const CaseConfirmation& one : candidate.cases) {
      if (rows.empty()) rows.push_back({"case", "speedup", "as recorded"});
      rows.push_back({one_line(one.name), format_speedup(one.speedup), std::string(name(one.verdict))});
      for (const auto& [condition, verdict] : one.elsewhere) {
        if (rows.size() == 2) rows.front().push_back(condition);
        rows.back().emplace_back(name(verdict));
      }
    }
    if (!rows.empty())
      report +=
          fmt::format("\n{}{}\n  {}\n", in_columns(rows), by_device(candidate), one_line(candidate.decision));
    for (const Finding& finding : candidate.findings) report += format_finding(finding);
    report += '\n';
  }
  for (const Reversal& one : reversals_of(candidates)) report += describe_reversal(one);
  return fmt::format("{}Records of the runs: {}\n", report, one_line(folder.string()));
}

std::string terminal_report(const Evidence& evidence, const std::vector<CandidateResult>& candidates,
                            const fs::path& record, Colour colour) {
  std::string report = evidence.settings.goal == Goal::gate ? gate_line(evidence, candidates.front()) : "";
  for (const CandidateResult& candidate : candidates) report += headline(evidence, candidate, colour);
  for (const CandidateResult& candidate : candidates) {
    report += '\n';
    if (candidates.size() > 1) report += one_line(evidence.arms[candidate.arm].name) + '\n';
    report += details(evidence, candidate);
  }
  if (!evidence.findings.empty()) report += "\nAbout this run\n";
  for (const Finding& finding : evidence.findings) report += format_finding(finding);
  return fmt::format("{}\n{}Record: {}\n", report, describe_conditions(evidence), one_line(record.string()));
}

}  // namespace kassay
