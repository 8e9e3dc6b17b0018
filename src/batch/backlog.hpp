// The jobs that wait for a device. Safe to use from several threads.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "batch/jobs.hpp"
#include "batch/retry.hpp"

namespace kassay {

struct Ticket {
  BatchJob job;
  Attempt attempt = Attempt::in_company;
  /// Of the harness.
  std::size_t faults = 0;
  std::size_t refusals = 0;
  /// Where it alone met either. These get it again only when there is no other.
  std::set<std::size_t> failed_on;
  /// For a winner, the station that measures it afresh.
  std::optional<std::size_t> station;
  bool is_built_ahead = false;
};

class Backlog {
 public:
  Backlog(std::size_t stations, std::size_t largest_group)
      : stations_(stations), largest_group_(largest_group) {}

  /// Refuses a ticket for a station that has retired.
  bool add(Ticket ticket);

  /// Jobs of one problem, by preference of the one that the station has loaded. Waits until there is one, and
  /// is empty once the backlog is closed. Each ticket is then either finished or put back.
  [[nodiscard]] std::vector<Ticket> take(std::size_t station, const fs::path& loaded);
  void finish();
  /// With a result, which puts the fault of the ticket's failures on their stations.
  void finish(const Ticket& ticket, std::size_t station);
  void put_back(Ticket ticket);

  /// Whether a station that takes jobs could take this one, and has not failed with it.
  [[nodiscard]] bool has_untried_station(const Ticket& ticket) const;
  /// Whether others have judged several jobs that it failed with, and it has judged none since.
  [[nodiscard]] bool is_sick(std::size_t station) const;

  /// Up to `count` of the next jobs that no earlier call has returned.
  [[nodiscard]] std::vector<BatchJob> to_build_ahead(std::size_t count);

  /// From now on this problem's jobs go alone.
  void isolate(const fs::path& problem);

  /// Returns the jobs that only this station could take, which count as taken.
  [[nodiscard]] std::vector<Ticket> retire(std::size_t station);

  void close();
  [[nodiscard]] bool is_closed() const;
  /// Waiting or taken.
  [[nodiscard]] std::size_t unfinished() const;

 private:
  [[nodiscard]] bool is_untried_somewhere(const Ticket& ticket) const;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Ticket> waiting_;
  std::set<fs::path> isolated_;
  std::set<std::size_t> working_;
  std::set<std::size_t> retired_;
  /// For each station.
  std::map<std::size_t, std::size_t> outdone_;
  std::size_t stations_;
  std::size_t largest_group_;
  std::size_t unfinished_ = 0;
  bool is_closed_ = false;
};

}  // namespace kassay
