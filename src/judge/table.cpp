#include "judge/table.hpp"

#include <algorithm>
#include <utility>

#include "judge/views.hpp"
#include "problem/variation.hpp"

namespace kassay {

Table::Table(Arena arena, Contest& contest, std::vector<Entrant*> arms, Secret secret, Purpose purpose)
    : purpose_(purpose),
      arena_(std::move(arena)),
      contest_(&contest),
      arms_(std::move(arms)),
      secret_(std::move(secret)) {
  if (const auto viewed = with_views(sizes())) views_.emplace(device(), *viewed, 1);
  contest.source->bind(arena_);
  contest.referee.bind(arena_);
  for (Entrant* entrant : arms_)
    entrant->attempt(sizes().name, [&](Worker& worker) { arena_of(worker).bind(worker); });
}

std::optional<std::string> Table::invite(Entrant& entrant) try {
  arena_.bind(entrant.worker());
  arms_.push_back(&entrant);
  return std::nullopt;
} catch (const ArmFailure& failure) {
  entrant.attempt(sizes().name, &Worker::restart);
  return failure.what();
}

void Table::leave() {
  contest_->source->unbind();
  contest_->referee.unbind();
  for (Entrant* entrant : arms_)
    entrant->attempt(sizes().name, [](Worker& worker) { (void)worker.ask(Unbind{}); });
}

const Arena& Table::arena_of(const Worker& worker) const {
  const auto is_its = [&](const Entrant* entrant) {
    return entrant->is_in() && entrant->facts.role == Role::candidate && &entrant->worker() == &worker;
  };
  return views_ && std::ranges::any_of(arms_, is_its) ? *views_ : arena_;
}

void Table::deal(std::uint64_t first_draw, std::size_t calls) {
  if (const std::tuple wanted(first_draw, calls, dealing_); dealt_ != wanted) {
    dealt_.reset();
    std::vector<std::uint64_t> seeds;
    for (std::size_t call = 0; call < calls; ++call) seeds.push_back(secret_.seed("draw", first_draw + call));
    deal_inputs(*contest_->source, arena_, seeds, dealing_);
    if (std::ranges::none_of(sizes().tensors, &Tensor::is_overwritten)) dealt_ = wanted;
  }
  if (views_) arrange_views(arena_, *views_);
}

TurnReading Table::play(Worker& worker, std::uint64_t first_draw, const TurnPlan& plan, Seconds timeout) {
  const Arena& used = arena_of(worker);
  const std::uint64_t key = secret_.seed("turn", turns_++);
  if (!std::exchange(guards_intact_, false)) {
    arena_.restore_guards();
    if (views_) views_->restore_guards();
  }
  deal(first_draw, plan.calls);
  const auto dealt = std::exchange(dealt_, std::nullopt);
  used.poison(plan.calls, secret_.seed("poison", turns_));
  const auto before = used.fingerprint(plan.calls, key);  // which also leaves the device idle
  if (plan.cache == CacheState::untouched) used.evict();
  const Stopwatch watch;
  TurnReading reading = worker.ask(plan, timeout).reading;
  turn_time_ = watch.elapsed();
  const auto after = used.fingerprint(plan.calls, key);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] != after[i]) throw ArmFailure(used.damage(i));
  }
  guards_intact_ = true;
  if (purpose_ == Purpose::checking) dealt_ = dealt;
  if (&used != &arena_) copy_results(device(), arena_.results(), used.results(), plan.calls);
  contest_->referee.review(arena_, plan.calls);
  return reading;
}

}  // namespace kassay
