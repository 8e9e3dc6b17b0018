#include "batch/backlog.hpp"

#include <algorithm>

namespace kassay {

bool Backlog::add(Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  if (ticket.station && retired_.contains(*ticket.station)) return false;
  waiting_.push_back(std::move(ticket));
  ++unfinished_;
  changed_.notify_all();
  return true;
}

std::vector<Ticket> Backlog::take(std::size_t station, const fs::path& loaded) {
  const auto is_open = [&](const Ticket& ticket) {
    return ticket.station.value_or(station) == station &&
           !(ticket.failed_on.contains(station) && is_untried_somewhere(ticket));
  };
  std::unique_lock lock(mutex_);
  working_.insert(station);
  changed_.wait(lock, [&] { return is_closed_ || std::ranges::any_of(waiting_, is_open); });
  if (is_closed_) return {};

  auto next = std::ranges::find_if(
      waiting_, [&](const Ticket& ticket) { return is_open(ticket) && ticket.job.problem == loaded; });
  if (next == waiting_.end()) next = std::ranges::find_if(waiting_, is_open);
  // The last jobs are shared out, so that no device idles while another has a whole group.
  const std::size_t size = std::min(largest_group_, (waiting_.size() + stations_ - 1) / stations_);
  const fs::path problem = next->job.problem;
  const auto may_join = [&](const Ticket& ticket) {
    return ticket.attempt == Attempt::in_company && ticket.job.problem == problem &&
           !isolated_.contains(problem);
  };
  const bool is_alone = !may_join(*next);
  std::vector<Ticket> group;
  do {
    group.push_back(std::move(*next));
    next = std::find_if(waiting_.erase(next), waiting_.end(), may_join);
  } while (!is_alone && group.size() < size && next != waiting_.end());
  if (Ticket& only = group.front(); group.size() == 1)
    only.attempt = std::max(only.attempt, Attempt::first_alone);
  return group;
}

void Backlog::finish() {
  const std::scoped_lock lock(mutex_);
  --unfinished_;
}

void Backlog::finish(const Ticket& ticket, std::size_t station) {
  const std::scoped_lock lock(mutex_);
  for (const std::size_t other : ticket.failed_on) ++outdone_[other];
  outdone_.erase(station);
  --unfinished_;
}

bool Backlog::is_untried_somewhere(const Ticket& ticket) const {
  return !ticket.station && !std::ranges::includes(ticket.failed_on, working_);
}

bool Backlog::has_untried_station(const Ticket& ticket) const {
  const std::scoped_lock lock(mutex_);
  return is_untried_somewhere(ticket);
}

bool Backlog::is_sick(std::size_t station) const {
  constexpr std::size_t enough_jobs = 3;
  const std::scoped_lock lock(mutex_);
  return outdone_.contains(station) && outdone_.at(station) >= enough_jobs;
}

void Backlog::put_back(Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_front(std::move(ticket));
  changed_.notify_all();
}

std::vector<BatchJob> Backlog::to_build_ahead(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  std::vector<BatchJob> jobs;
  std::size_t window = count * stations_;
  for (Ticket& ticket : waiting_) {
    if (window-- == 0 || jobs.size() == count) break;
    if (ticket.attempt == Attempt::in_company && !std::exchange(ticket.is_built_ahead, true))
      jobs.push_back(ticket.job);
  }
  return jobs;
}

void Backlog::isolate(const fs::path& problem) {
  const std::scoped_lock lock(mutex_);
  isolated_.insert(problem);
}

std::vector<Ticket> Backlog::retire(std::size_t station) {
  const std::scoped_lock lock(mutex_);
  const auto is_its = [&](const Ticket& ticket) { return ticket.station == station; };
  std::vector<Ticket> stranded;
  std::ranges::copy_if(waiting_, std::back_inserter(stranded), is_its);
  waiting_.remove_if(is_its);
  retired_.insert(station);
  working_.erase(station);
  changed_.notify_all();
  return stranded;
}

void Backlog::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

bool Backlog::is_closed() const {
  const std::scoped_lock lock(mutex_);
  return is_closed_;
}

std::size_t Backlog::unfinished() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_;
}

}  // namespace kassay
