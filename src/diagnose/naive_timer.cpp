#include "diagnose/naive_timer.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"

namespace kassay {

NaiveTimer::NaiveTimer(const Job& job, const Progress& progress) : contest_(job) {
  prepare_native(contest_, job, progress);
  table_.emplace(Arena(*contest_.device, contest_.evidence.cases.front().sizes, 1), contest_,
                 contest_.roster.arms(), contest_.secret);
  table_->deal(0, 1);
}

Nanos NaiveTimer::mean(std::string_view arm, std::size_t calls) const {
  for (const Entrant* entrant : contest_.roster.arms()) {
    if (entrant->facts.name != arm) continue;
    Nanos total{};
    for (std::size_t call = 0; call < calls; ++call)
      total += entrant->worker().ask(TurnPlan{}).reading.times.front();
    return total / static_cast<double>(calls);
  }
  throw HarnessError(fmt::format("kassay's own {} could not be built or loaded", arm));
}

Nanos NaiveTimer::warm_mean(std::string_view arm, std::size_t calls) const {
  (void)mean(arm, calls);
  return mean(arm, calls);
}

void NaiveTimer::use_zeros() {
  for (std::size_t i = 0; i < table_->sizes().tensors.size(); ++i)
    table_->device().set(table_->arena().strip(i), 1, std::byte{0});
}

}  // namespace kassay
