#include "analyse/foreign.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyse/evidence.hpp"

namespace kassay {

const Ruling* ruling_on(const ArmEvidence& arm, const ForeignCase& one) {
  const auto found = std::ranges::find(arm.rulings, one.name, &Ruling::case_name);
  return found == arm.rulings.end() ? nullptr : &*found;
}

std::optional<Finding> dissent_of(const Evidence& evidence, std::size_t arm) {
  if (!evidence.foreign) return std::nullopt;
  const std::vector<ForeignCase>& cases = evidence.foreign->cases;
  const std::string_view format = name(evidence.foreign->format);
  const bool is_qualified = evidence.arms[arm].qualified;
  std::size_t passed = 0;
  for (const ForeignCase& one : cases) {
    const Ruling* ruling = ruling_on(evidence.arms[arm], one);
    if (ruling == nullptr) continue;
    if (!ruling->passes && is_qualified) {
      return Finding{
          "format.rule_fails", Severity::warning,
          fmt::format("it qualifies, but {}'s own rule fails it in {}: {}", format, one.name, ruling->reason),
          fmt::format("{} would refuse it; to pass there, round as the reference does", format)};
    }
    passed += ruling->passes ? 1 : 0;
  }
  if (is_qualified || cases.empty() || passed < cases.size()) return std::nullopt;
  return Finding{"format.rule_passes", Severity::note,
                 fmt::format("it is rejected, but {}'s own rule passes it in every case", format),
                 "see the error for what that rule lets through; if it is a lower precision that you accept, "
                 "pass --precision"};
}

}  // namespace kassay
