#include "qualify/edge_case.hpp"

#include "base/errors.hpp"
#include "qualify/examiner.hpp"

namespace kassay {
namespace {

Outcome outcome_of(Examiner& examiner, const Entrant& candidate, const Standard& standard, std::uint64_t draw,
                   Duty duty) try {
  (void)examiner.play(candidate, draw);
  standard.check(examiner.results());
  return Outcome::passed;
} catch (const ArmFailure& failure) {
  const Finding& finding = failure.finding();
  if (duty == Duty::answer) throw;
  if (finding.code == "run.exception") return Outcome::refused;
  if (!finding.code.starts_with("output.")) throw;
  throw ArmFailure(
      {"output.not_refused", Severity::error,
       "the problem lists such inputs as unsupported, and it gave a wrong answer instead of refusing "
       "them: " +
           finding.observed,
       "check the arguments first, and raise an exception or use call.refuse()"});
}

}  // namespace

void check_edge_case(Contest& contest, const Case& sizes, EdgeEvidence& facts) {
  const std::vector<Entrant*> candidates = contest.roster.arms(Role::candidate);
  Examiner examiner(contest, sizes, Listing::generated);
  const auto grade = [&](const Standard& standard, std::uint64_t draw) {
    for (Entrant* candidate : candidates) {
      candidate->attempt(place_of(sizes, Family::own), [&](Worker& /*worker*/) {
        facts.outcomes[candidate->index()] =
            outcome_of(examiner, *candidate, standard, draw, facts.edge.duty);
      });
    }
  };
  const auto reason = reason_to_skip(contest, [&] { (void)examiner.examine(Family::own, grade); });
  examiner.table().leave();
  if (reason) throw UsageError(*reason);
}

}  // namespace kassay
