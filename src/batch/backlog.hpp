// The jobs that wait for a device. Safe to use from several threads.
#pragma once

#include <condition_variable>
#include <list>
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
  void put_back(Ticket ticket);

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
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Ticket> waiting_;
  std::set<fs::path> isolated_;
  std::set<std::size_t> retired_;
  std::size_t stations_;
  std::size_t largest_group_;
  std::size_t unfinished_ = 0;
  bool is_closed_ = false;
};

}  // namespace kassay
