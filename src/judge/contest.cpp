#include "judge/contest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kassay {

Contest::Contest(const Job& job)
    : secret(job.seed ? Secret(*job.seed) : Secret::random()),
      evidence{.problem_name = job.problem.stem().string(),
               .problem_path = job.problem.string(),
               .settings = job.settings,
               .seed_was_known = job.seed.has_value()} {}

void Contest::declare(Semantics declared, const Job& job) {
  semantics = std::move(declared);
  if (job.precision) semantics.precision = job.precision;
  evidence.precision = semantics.precision;
}

Case Contest::under_semantics(Case sizes) const {
  sizes.precision = semantics.precision;
  for (Tensor& tensor : sizes.tensors) {
    if (semantics.domain && tensor.is_fresh_float()) tensor.range = semantics.domain;
  }
  return sizes;
}

void Contest::observe(const Finding& finding) {
  if (std::ranges::count(evidence.findings, finding) == 0) evidence.findings.push_back(finding);
}

std::optional<Confinement> Contest::confinement_for(const Job& job, DeviceId place) {
  if (!job.confine) {
    observe({"confinement.off", Severity::warning,
             "candidates were not confined, and could do all that this user can",
             "leave out --no-confine, unless you trust them"});
    return std::nullopt;
  }
  std::vector<fs::path> sources = job.candidates;
  sources.push_back(job.problem);
  Confinement plan = plan_confinement(sources, job.record, place);
  if (const auto partial = check_mechanisms(plan.mechanisms)) observe(*partial);
  return plan;
}

void Contest::await_candidates() {
  std::vector<Entrant*> confined = roster.arms(Role::candidate);
  for (const auto& [candidate, twin] : twins) confined.push_back(twin);
  for (const Entrant* entrant : confined) {
    if (const auto failure = entrant->worker().await_device()) {
      observe({"confinement.lifted", Severity::warning,
               "a candidate ran unconfined, because a confined worker could not open the device: " + *failure,
               "judge only code that you trust on this machine, or run kassay in a container"});
    }
  }
}

void Contest::admit(std::vector<Case> cases, const std::function<std::size_t(const Case&)>& bytes_needed) {
  try {
    semantics.require_fit(cases);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format(
        "{}: {}", is_pickle(evidence.problem_path) ? "the problem" : evidence.problem_path, error.what()));
  }
  const std::size_t free = device->free_bytes();
  for (Case& sizes : cases) {
    if (const std::size_t needed = bytes_needed(sizes); needed > free) {
      throw UsageError(fmt::format("{}: case {} needs {} of memory to be checked, and {} has {} free",
                                   sizes.origin, sizes.name, format_bytes(needed), device->info().id.text(),
                                   format_bytes(free)));
    }
    evidence.cases.push_back({.sizes = under_semantics(std::move(sizes))});
  }
}

}  // namespace kassay
