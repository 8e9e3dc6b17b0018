#pragma once

#include <functional>
#include <vector>

#include "analyse/evidence.hpp"
#include "judge/worker.hpp"

namespace kassay {

/// A full disk is not an arm's fault. Throws a HarnessError if the failure speaks of one, and a folder's is.
void require_room(const Finding& failure, const std::vector<fs::path>& folders);

/// An arm and its worker, for as long as the arm qualifies.
class Entrant {
 public:
  Entrant(std::size_t index, ArmEvidence facts, std::unique_ptr<Worker> worker);

  /// Runs `action` unless the arm is out. An ArmFailure rejects a candidate and drops a baseline; `where`
  /// then opens the finding. Returns whether the arm is still in.
  bool attempt(const std::string& where, const std::function<void(Worker&)>& action);

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] bool is_in() const { return facts.qualified; }
  [[nodiscard]] Worker& worker() const { return *worker_; }

  ArmEvidence facts;
  /// The oracle is this arm's own code in float64, so this arm can be imprecise but not wrong.
  bool is_reference = false;
  /// Its own sources and code, which belong in no record that it is not a part of.
  Provenance provenance;

 private:
  friend class Roster;

  std::size_t index_;
  std::unique_ptr<Worker> worker_;
};

/// All arms.
class Roster {
 public:
  static constexpr std::size_t max_arms = 64;

  Roster() = default;
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;
  ~Roster();

  /// Makes the name unique within its role. `confinement` applies to a candidate alone.
  Entrant& add(ArmEvidence facts, const Starter& start, DeviceId device,
               const std::optional<Confinement>& confinement = std::nullopt);

  /// Takes out every candidate, in or out, with its worker. The baselines close ranks.
  std::vector<std::unique_ptr<Entrant>> withdraw_candidates();
  /// It comes last.
  Entrant& readmit(std::unique_ptr<Entrant> entrant);

  /// Those that are still in, baselines first.
  [[nodiscard]] std::vector<Entrant*> arms(std::optional<Role> role = std::nullopt) const;

  /// The first baseline that is still in. Throws if there is none, and says why each was dropped.
  [[nodiscard]] Entrant& trusted() const;

  /// Attempts `action` with each arm that is still in.
  void each(const std::string& where, const std::function<void(Worker&)>& action) const;

  [[nodiscard]] std::vector<ArmEvidence> evidence() const;

  /// Adds every arm's exhibits.
  void exhibit_in(Provenance& provenance) const;

 private:
  std::vector<std::unique_ptr<Entrant>> entrants_;
};

}  // namespace kassay
