// One device's part of a batch: it takes groups from the backlog, and sees each job to a line or to a retry.
#pragma once

#include "batch/backlog.hpp"
#include "batch/station.hpp"

namespace kassay {

/// What all lanes of a batch share.
struct LaneRules {
  Backlog* backlog;
  fs::path records;
  /// How many jobs each order names for building ahead.
  std::size_t ahead = 0;
  /// The longest that one arm may keep a judge silent.
  Seconds patience{};
  /// Called from the lanes' threads with a job's one line.
  std::function<void(const Ticket&, const std::string&)> write;
};

class Lane {
 public:
  static constexpr std::size_t most_faults = 3;

  struct Status {
    /// Absent until its judge has been ready, and once the lane is lost.
    std::optional<std::string> device;
    std::string doing;
    /// Why it has stopped before the backlog closed.
    std::exception_ptr loss;
  };

  Lane(std::size_t index, std::unique_ptr<Station> station, const LaneRules& rules)
      : index_(index), station_(std::move(station)), rules_(&rules) {}

  /// Until the backlog closes or the device is lost. Throws what must stop the whole batch.
  void run();

  [[nodiscard]] Status status() const;

 private:
  Note receive(Seconds patience);
  bool await_judge();
  bool judge(std::vector<Ticket> group);
  void accept(Ticket ticket, const fs::path& record);
  void refuse(Ticket ticket, const std::string& cause);
  void retry(Ticket ticket, const std::string& cause);
  void fail(Ticket ticket, bool is_hopeless, const Finding& fault);
  void retire(const Note& note);
  void give_up(const Ticket& ticket, const Finding& fault);
  void update(Status status);

  std::size_t index_;
  std::unique_ptr<Station> station_;
  const LaneRules* rules_;
  std::string device_;
  mutable std::mutex mutex_;
  Status status_;
};

}  // namespace kassay
