#include "qualify/listed_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "qualify/self_test.hpp"
#include "qualify/soundness.hpp"

namespace kassay {
namespace {

/// Keeps, for each output and family, the draw that came nearest to its limits.
void keep_errors(std::vector<OutputError>& kept, const std::vector<OutputError>& errors, Family family) {
  for (OutputError error : errors) {
    error.family = family;
    const auto same = std::ranges::find_if(kept, [&](const OutputError& other) {
      return other.family == family && other.output == error.output;
    });
    if (same == kept.end()) {
      kept.push_back(error);
    } else if (error.share_of_limit() > same->share_of_limit()) {
      *same = error;
    }
  }
}

class ListedCase {
 public:
  ListedCase(Contest& contest, CaseEvidence& facts)
      : contest_(&contest), facts_(&facts), examiner_(contest, facts.sizes, Listing::listed) {
    facts.qualifications.resize(contest.roster.evidence().size());
  }

  Tolerance check() {
    check_freshness(examiner_, *facts_);
    Tolerance tolerance = examine(Family::own);
    reject_the_wrong(Family::own);
    check_limits(examiner_, *facts_, tolerance);
    facts_->families.push_back({Family::own});
    for (std::size_t i = 1; i < names_of(Family{}).size() && has_candidates(); ++i) {
      const auto family = static_cast<Family>(i);
      facts_->families.push_back({family, examine_unless(family)});
      reject_the_wrong(family);
    }
    if (has_candidates()) {
      apply_probe();
      self_test_.try_on(probe_);
      self_test_.conclude(*facts_);
    }
    examiner_.table().leave();
    (void)contest_->roster.trusted();
    return tolerance;
  }

 private:
  [[nodiscard]] bool has_candidates() const { return !contest_->roster.arms(Role::candidate).empty(); }

  std::optional<std::string> examine_unless(Family family) {
    const auto is_drawn = [&](const Tensor& tensor) { return varies(family, tensor); };
    if (std::ranges::none_of(facts_->sizes.tensors, is_drawn)) return "no input may have such values";
    return reason_to_skip(*contest_, [&] { (void)examine(family); });
  }

  Tolerance examine(Family family) {
    return examiner_.examine(family, [&](const Standard& standard, std::uint64_t draw) {
      if (is_owed(family, facts_->sizes)) self_test_.try_on(standard, family, draw);
      for (Entrant* entrant : contest_->roster.arms()) {
        // The trusted baseline's results have just set these limits.
        const bool is_known = family != Family::own && entrant == &contest_->roster.trusted();
        if (is_known || wrong_.contains(entrant)) continue;
        entrant->attempt(place_of(facts_->sizes, family),
                         [&](Worker& /*worker*/) { grade(*entrant, standard, family, draw); });
      }
    });
  }

  void grade(Entrant& entrant, const Standard& standard, Family family, std::uint64_t draw) try {
    std::optional<Qualification>& seen = facts_->qualifications[entrant.index()];
    if (!seen) return meet(entrant, standard, draw);
    (void)examiner_.play(entrant, draw);
    keep_errors(seen->errors, standard.check(examiner_.results()), family);
  } catch (const ArmFailure& failure) {
    const std::string& code = failure.finding().code;
    if (!is_owed(family, facts_->sizes) && (code == "output.wrong" || code == "run.exception"))
      return warn_of_fragility(entrant, family, failure.finding());
    if (code != "output.wrong") throw;
    wrong_.emplace(&entrant, failure.finding());
  }

  /// The first call compiles and tunes, and an autotuner's trials can fill each other's gaps. The second
  /// meets poisoned allocations alone, and the third shows the arm's own costs.
  void meet(const Entrant& entrant, const Standard& standard, std::uint64_t draw) {
    Qualification seen;
    std::vector<std::vector<std::uint64_t>> bits;
    for (const Memory memory : {Memory::release, Memory::poison, Memory::weigh}) {
      const TurnReading reading = examiner_.play(entrant, draw, memory);
      keep_errors(seen.errors, standard.check(examiner_.results()), Family::own);
      if (bits.empty()) seen.first_call = reading.times.front();
      seen.later_call = reading.times.front();
      seen.peak_bytes = reading.peak_bytes;
      bits.push_back(examiner_.table().device().checksums(examiner_.results(), 1, 0));
    }
    seen.is_deterministic = bits[1] == bits[2];
    facts_->qualifications[entrant.index()] = seen;
  }

  void warn_of_fragility(Entrant& entrant, Family family, const Finding& failure) const {
    if (std::ranges::count(entrant.facts.findings, "numerics.fragile", &Finding::code) > 0) return;
    entrant.facts.findings.push_back(
        {"numerics.fragile", Severity::warning,
         fmt::format("{}: {}", place_of(facts_->sizes, family), failure.observed),
         family == Family::huge ? "look for an overflow, such as an exp without the maximum subtracted"
                                : "look for a missing or misplaced epsilon"});
  }

  /// Only now, so that the probe can first ask the arm whether a lower precision is the cause.
  void reject_the_wrong(Family family) {
    for (auto& [entrant, finding] : std::exchange(wrong_, {})) {
      entrant->attempt(place_of(facts_->sizes, family),
                       [&, &arm = *entrant, &wrong = finding](Worker& /*worker*/) {
                         std::optional<Finding> cause;
                         try {
                           if (probe_.catches(arm)) cause = probe_.diagnose(arm);
                         } catch (const ArmFailure&) {
                           cause.reset();  // what it did first is the finding
                         }
                         if (cause) cause->observed += '\n' + wrong.observed;
                         throw ArmFailure(cause.value_or(wrong));
                       });
    }
  }

  void apply_probe() {
    facts_->probe_skipped = probe_.obstacle();
    for (Entrant* entrant : contest_->roster.arms()) {
      entrant->attempt(facts_->sizes.name, [&](Worker& /*worker*/) {
        if (!probe_.catches(*entrant)) return;
        throw ArmFailure(probe_.diagnose(*entrant).value_or(Finding{
            "numerics.low_precision", Severity::error, "its result does not follow the inputs' low bits",
            "look for a cast to a narrower type, or a table of results"}));
      });
    }
  }

  Contest* contest_;
  CaseEvidence* facts_;
  Examiner examiner_;
  Probe probe_{examiner_};
  SelfTest self_test_{examiner_};
  std::map<Entrant*, Finding> wrong_;
};

}  // namespace

Tolerance check_listed_case(Contest& contest, CaseEvidence& facts) {
  return ListedCase(contest, facts).check();
}

}  // namespace kassay
