#include "report/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "report/columns.hpp"

namespace kassay {
namespace {

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::vector<OutputError> nearest_to_limits(const Qualification& seen) {
  std::vector<OutputError> nearest;
  for (const OutputError& error : seen.errors) {
    const auto same = std::ranges::find(nearest, error.output, &OutputError::output);
    if (same == nearest.end()) {
      nearest.push_back(error);
    } else if (error.share_of_limit() > same->share_of_limit()) {
      *same = error;
    }
  }
  return nearest;
}

std::string coverage(const Evidence& evidence, std::size_t arm) {
  std::size_t least = evidence.cases.empty() ? 0 : SIZE_MAX;
  std::size_t most = 0;
  for (const CaseEvidence& facts : evidence.cases) {
    const auto used = static_cast<std::size_t>(
        std::ranges::count_if(facts.families, [](const FamilyEvidence& one) { return !one.skipped; }));
    least = std::min(least, used);
    most = std::max(most, used);
  }
  std::size_t passed = 0;
  std::size_t refused = 0;
  for (const EdgeEvidence& facts : evidence.edge_cases) {
    passed += facts.outcomes[arm] == Outcome::passed ? 1 : 0;
    refused += facts.outcomes[arm] == Outcome::refused ? 1 : 0;
  }
  std::string text =
      fmt::format("Passed {} on {}{} of inputs", counted(evidence.cases.size(), "case", "cases"),
                  least < most ? fmt::format("{} to ", least) : "", counted(most, "family", "families"));
  if (passed > 0) text += ", and " + counted(passed, "awkward case", "awkward cases");
  if (refused > 0)
    text += fmt::format("; refused {} of unsupported input", counted(refused, "kind", "kinds"));
  return text + '.';
}

std::string accuracy(const Evidence& evidence, std::size_t arm) {
  std::optional<double> share;
  std::optional<double> overridden;
  bool is_deterministic = true;
  for (const CaseEvidence& facts : evidence.cases) {
    const Qualification& seen = facts.qualifications[arm].value();
    is_deterministic &= seen.is_deterministic;
    for (const OutputError& error : seen.errors) {
      if (error.rule) overridden = std::max(overridden.value_or(0), error.largest);
      if (!error.rule) share = std::max(share.value_or(0), error.share_of_limit());
    }
  }
  return fmt::format(
      "{}{}It is {}deterministic.",
      share ? fmt::format("Its error is at most {:.0f}% of the limit. ", std::ceil(100 * *share)) : "",
      overridden ? fmt::format("Under the problem's own rule, it differs by up to {:.2g}. ", *overridden)
                 : "",
      is_deterministic ? "" : "not ");
}

std::string self_test(const Evidence& evidence) {
  std::set<Mutant> tried;
  std::set<Mutant> missed;
  for (const CaseEvidence& facts : evidence.cases) {
    for (const MutantTrial& trial : facts.self_test) {
      if (trial.tried) tried.insert(trial.mutant);
      if (trial.tried && !trial.caught_by) missed.insert(trial.mutant);
    }
  }
  std::vector<std::string_view> caught;
  for (const Mutant mutant : tried) {
    if (!missed.contains(mutant)) caught.push_back(in_words(mutant));
  }
  return caught.empty() ? "" : fmt::format("  The same check rejects {}.\n", fmt::join(caught, ", "));
}

}  // namespace

std::string peak_of(const CaseEvidence& facts, std::size_t arm) {
  const auto& peak = facts.qualifications[arm].value().peak_bytes;
  return peak ? format_bytes(*peak) : "";
}

std::string errors_table(const Evidence& evidence, std::size_t arm) {
  std::vector<Row> rows = {{"case", "output", "hardest inputs", "RMS error", "limit", "worst element",
                            "limit", "rule", "own memory"}};
  const auto figure = [](double value) { return fmt::format("{:.2g}", value); };
  for (const CaseEvidence& facts : evidence.cases) {
    for (const OutputError& error : nearest_to_limits(facts.qualifications[arm].value())) {
      rows.push_back({one_line(facts.sizes.name), one_line(error.output), std::string(name(error.family)),
                      figure(error.rms), error.rule ? "" : figure(error.rms_limit), figure(error.worst),
                      error.rule ? "" : figure(error.worst_limit), error.rule.value_or(""),
                      peak_of(facts, arm)});
    }
  }
  return rows.size() == 1 ? "" : in_columns(rows);
}

std::string checks_summary(const Evidence& evidence, std::size_t arm) {
  return fmt::format("  {} {}{}\n{}", coverage(evidence, arm), accuracy(evidence, arm),
                     evidence.settings.sanitize ? " ASan and UBSan report nothing." : "",
                     self_test(evidence));
}

}  // namespace kassay
