#include "judge/entrant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "compile/build_cache.hpp"

namespace kassay {

void require_room(const Finding& failure, const std::vector<fs::path>& folders) {
  if (failure.observed.find("No space left") == std::string::npos) return;
  if (const auto full = std::ranges::find_if(folders, is_nearly_full); full != folders.end())
    throw HarnessError(fmt::format("the disk that holds {} is full", full->string()));
}

Entrant::Entrant(std::size_t index, ArmEvidence facts, std::unique_ptr<Worker> worker)
    : facts(std::move(facts)), index_(index), worker_(std::move(worker)) {}

bool Entrant::attempt(const std::string& where, const std::function<void(Worker&)>& action) {
  if (!is_in()) return false;
  try {
    action(*worker_);
  } catch (const ArmFailure& failure) {
    Finding finding = failure.finding();
    require_room(finding, {cache_folder(), environment("TMPDIR").value_or("/tmp")});
    if (!where.empty()) finding.observed = fmt::format("{}: {}", where, finding.observed);
    facts.findings.push_back(finding);
    facts.qualified = false;
    worker_->stop();  // waits until its kernels and threads are gone, before another arm is timed
  }
  return is_in();
}

Roster::~Roster() {
  for (const Entrant* entrant : arms()) entrant->worker().dismiss();
}

Entrant& Roster::add(ArmEvidence facts, const Starter& start, DeviceId device,
                     const std::optional<Confinement>& confinement) {
  if (entrants_.size() == max_arms) throw UsageError(fmt::format("one run takes at most {} arms", max_arms));
  const auto taken = [&](const auto& other) {
    return other->facts.role == facts.role && other->facts.name == facts.name;
  };
  if (std::ranges::any_of(entrants_, taken)) facts.name = facts.source;
  for (int copy = 2; std::ranges::any_of(entrants_, taken); ++copy)
    facts.name = fmt::format("{} #{}", facts.source, copy);
  std::unique_ptr<Quarters> quarters;
  if (confinement && facts.role == Role::candidate)
    quarters = std::make_unique<Quarters>(*confinement, facts.source);
  auto worker = std::make_unique<Worker>(start, device, std::move(quarters));
  return *entrants_.emplace_back(
      std::make_unique<Entrant>(entrants_.size(), std::move(facts), std::move(worker)));
}

std::vector<std::unique_ptr<Entrant>> Roster::withdraw_candidates() {
  std::vector<std::unique_ptr<Entrant>> candidates;
  for (auto& entrant : std::exchange(entrants_, {})) {
    if (entrant->facts.role == Role::candidate) {
      candidates.push_back(std::move(entrant));
    } else {
      readmit(std::move(entrant));
    }
  }
  return candidates;
}

Entrant& Roster::readmit(std::unique_ptr<Entrant> entrant) {
  entrant->index_ = entrants_.size();
  return *entrants_.emplace_back(std::move(entrant));
}

std::vector<Entrant*> Roster::arms(std::optional<Role> role) const {
  std::vector<Entrant*> found;
  for (const auto& entrant : entrants_) {
    if (entrant->is_in() && (!role || entrant->facts.role == role)) found.push_back(entrant.get());
  }
  std::ranges::stable_sort(found, {}, [](const Entrant* entrant) { return entrant->facts.role; });
  return found;
}

Entrant& Roster::trusted() const {
  if (const auto baselines = arms(Role::baseline); !baselines.empty()) return *baselines.front();
  std::string message = "no baseline is left to compare with";
  bool harness_failed = false;
  for (const auto& entrant : entrants_) {
    if (entrant->facts.role != Role::baseline) continue;
    const Finding& cause = entrant->facts.findings.back();
    message += fmt::format("\n{}: {}", entrant->facts.source, cause.observed);
    harness_failed |= cause.code == "run.not_measurable";
  }
  if (harness_failed) throw HarnessError(message);
  throw UsageError(message);
}

void Roster::each(const std::string& where, const std::function<void(Worker&)>& action) const {
  for (Entrant* entrant : arms()) entrant->attempt(where, action);
}

std::vector<ArmEvidence> Roster::evidence() const {
  std::vector<ArmEvidence> all;
  all.reserve(entrants_.size());
  for (const auto& entrant : entrants_) all.push_back(entrant->facts);
  return all;
}

void Roster::exhibit_in(Provenance& provenance) const {
  for (const auto& entrant : entrants_) {
    for (const Exhibit& exhibit : entrant->provenance.exhibits) provenance.add(exhibit);
    for (const std::string& lack : entrant->provenance.lacks) provenance.note_lack(lack);
  }
}

}  // namespace kassay
