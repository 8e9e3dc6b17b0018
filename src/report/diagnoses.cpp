#include "report/diagnoses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/columns.hpp"
#include "report/terminal.hpp"

namespace kassay {

std::string doctor_report(const std::vector<Diagnosis>& diagnoses) {
  const auto problems = std::ranges::count(diagnoses, Health::problem, &Diagnosis::health);
  std::string report = problems == 0 ? "kassay found no problem on this machine.\n\n"
                                     : fmt::format("kassay found {} problem{} on this machine.\n\n", problems,
                                                   problems == 1 ? "" : "s");
  for (const Diagnosis& one : diagnoses) {
    report += fmt::format("  {:8} {:12} {}\n", name(one.health), one.topic, one_line(one.observed));
    if (!one.advice.empty()) report += fmt::format("  {:21} → {}\n", "", one.advice);
  }
  return report;
}

std::string pitfalls_report(const std::vector<Pitfall>& pitfalls) {
  std::vector<Row> rows = {{"pitfall", "the naive timer", "reads", "kassay finds"}};
  std::vector<std::string_view> absent;
  for (const Pitfall& one : pitfalls) {
    const CandidateResult& truth = one.truth;
    rows.push_back({one.name, one.mistake,
                    fmt::format("{:.{}f}×", one.naive_speedup, one.naive_speedup < 100 ? 2 : 0),
                    truth.speedup ? fmt::format("{} {}", format_speedup(*truth.speedup), name(truth.verdict))
                                  : fmt::format("rejected ({})", truth.findings.back().code)});
    if (!one.shows()) absent.emplace_back(one.name);
  }
  return fmt::format(
      "{}\nAll measured just now, on the CPU.{}\n", in_columns(rows),
      absent.empty() ? "" : fmt::format(" These did not show here: {}.", fmt::join(absent, ", ")));
}

}  // namespace kassay
