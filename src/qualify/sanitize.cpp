#include "qualify/sanitize.hpp"

#include "compile/sanitizers.hpp"
#include "judge/table.hpp"

namespace kassay {

void check_sanitized(Contest& contest, const Case& sizes) {
  for (const auto& [candidate, twin] : contest.twins) {
    if (!candidate->is_in()) continue;
    Table table(Arena(*contest.device, sizes, 1), contest, {twin},
                contest.secret.child("sanitize " + sizes.name));
    twin->attempt("", [&](Worker& worker) {
      try {
        (void)table.play(worker, 0, {.memory = Memory::release}, worker.setup_timeout());
      } catch (const ArmFailure& failure) {
        if (failure.finding().code == "run.exception" && sizes.variation)
          return;  // a refusal, judged already
        throw ArmFailure(sanitizer_finding(failure.what()).value_or(failure.finding()));
      }
    });
    table.leave();
    if (twin->is_in()) continue;
    candidate->attempt(sizes.name, [&, &failed = *twin](Worker& /*worker*/) {
      throw ArmFailure(failed.facts.findings.back());
    });
  }
}

}  // namespace kassay
