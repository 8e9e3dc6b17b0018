#include "judge/table.hpp"

namespace kassay {

Table::Table(Arena arena, InputSource& source, const Roster& roster, Secret secret)
    : arena_(std::move(arena)), source_(&source), roster_(&roster), secret_(std::move(secret)) {
  source.bind(arena_);
  roster.each(sizes().name, [&](Worker& worker) { arena_.bind(worker); });
}

void Table::leave() {
  source_->unbind();
  roster_->each(sizes().name, [](Worker& worker) { (void)worker.ask(Unbind{}); });
}

void Table::deal(std::uint64_t first_draw, std::size_t calls) {
  std::vector<std::uint64_t> seeds;
  for (std::size_t call = 0; call < calls; ++call) seeds.push_back(secret_.seed("draw", first_draw + call));
  source_->fill(arena_, seeds);
}

TurnReading Table::play(Worker& worker, std::uint64_t first_draw, const TurnPlan& plan, Seconds timeout) {
  const std::uint64_t key = secret_.seed("turn", turns_++);
  if (!std::exchange(guards_intact_, false)) arena_.restore_guards();
  deal(first_draw, plan.calls);
  arena_.poison(plan.calls, secret_.seed("poison", turns_));
  const auto before = arena_.fingerprint(plan.calls, key);  // which also leaves the device idle
  TurnReading reading = worker.ask(plan, timeout).reading;
  const auto after = arena_.fingerprint(plan.calls, key);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] != after[i]) throw ArmFailure(arena_.damage(i));
  }
  guards_intact_ = true;
  return reading;
}

}  // namespace kassay
