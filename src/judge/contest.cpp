#include "judge/contest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kassay {

Contest::Contest(const Job& job)
    : evidence{.problem_name = job.problem.stem().string(),
               .problem_path = job.problem.string(),
               .settings = job.settings} {}

void Contest::observe(const Finding& finding) {
  if (std::ranges::count(evidence.findings, finding) == 0) evidence.findings.push_back(finding);
}

void Contest::admit(std::vector<Case> cases, const std::function<std::size_t(const Case&)>& bytes_needed) {
  const std::size_t free = device->free_bytes();
  for (Case& sizes : cases) {
    if (const std::size_t needed = bytes_needed(sizes); needed > free) {
      throw UsageError(fmt::format("{}: case {} needs {} of memory to be checked, and {} has {} free",
                                   sizes.origin, sizes.name, format_bytes(needed), device->info().id.text(),
                                   format_bytes(free)));
    }
    evidence.cases.push_back({.sizes = std::move(sizes)});
  }
}

}  // namespace kassay
