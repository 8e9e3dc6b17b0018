#include "judge/referee.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"

namespace kassay {

void Referee::bind(const Arena& arena) try {
  for (const auto& worker : workers_) arena.bind(*worker);
} catch (const ArmFailure& failure) {
  throw UsageError(fmt::format("the problem's own check or mask is unusable: {}", failure.what()));
}

void Referee::unbind() {
  for (const auto& worker : workers_) (void)worker->ask(Unbind{});
}

void Referee::review(const Arena& arena, std::size_t calls) {
  for (const auto& worker : workers_) {
    try {
      arena.device().finish();
      (void)worker->ask(TurnPlan{.calls = calls});
    } catch (const ArmFailure& failure) {
      // A wrong index in a result can crash the code that checks it.
      arena.revive(*worker, failure);
      throw ArmFailure({"output.wrong", Severity::error,
                        fmt::format("the problem's own check fails: {}", failure.what()),
                        "see what the problem requires of a result"});
    }
  }
}

}  // namespace kassay
