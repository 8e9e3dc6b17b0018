#include "problem/edge_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kassay {
namespace {

/// A prime, and more than a warp.
constexpr std::int64_t ragged_size = 37;
constexpr std::int64_t largest_block = 4096;

std::optional<std::int64_t> size_of(const Case& sizes, const std::string& axis) {
  const auto found = std::ranges::find(sizes.axes, axis, &Axis::name);
  return found == sizes.axes.end() ? std::nullopt : std::optional(found->size);
}

std::vector<std::int64_t> awkward_sizes(const FreeAxis& axis, const std::vector<Case>& listed) {
  std::int64_t most = axis.least + 3;
  for (const Case& sizes : listed) most = std::max(most, size_of(sizes, axis.name).value_or(0));
  std::set<std::int64_t> sizes{axis.least, axis.least + 1, axis.least + 2, axis.least + 3};
  for (std::int64_t block = 16; block <= largest_block; block *= 2)
    sizes.insert({block - 1, block, block + 1});
  std::erase_if(sizes, [&](std::int64_t size) { return size < axis.least || size > most; });
  return {sizes.begin(), sizes.end()};
}

/// The listed case's name, with the new sizes in place of its own.
std::string name_with(const Case& base, const std::vector<Axis>& axes) {
  std::string title = base.name == "default" ? " " : fmt::format(" {} ", base.name);
  for (const Axis& axis : axes) {
    const std::string old = fmt::format(" {}={} ", axis.name, size_of(base, axis.name).value());
    const std::string fresh = fmt::format(" {}={} ", axis.name, axis.size);
    const std::size_t place = title.find(old);
    place == std::string::npos ? title.replace(title.size() - 1, 1, fresh)
                               : title.replace(place, old.size(), fresh);
  }
  return title.size() == 1 ? base.name : title.substr(1, title.size() - 2);
}

void add_edge_cases(const Semantics& semantics, const std::vector<Case>& listed, const Case& base,
                    std::vector<EdgeCase>& cases) {
  std::vector<FreeAxis> free = semantics.any_size;
  std::erase_if(free, [&](const FreeAxis& axis) { return !size_of(base, axis.name); });
  std::vector<Axis> ragged;
  for (const FreeAxis& axis : free) ragged.push_back({axis.name, std::max(axis.least, ragged_size)});

  for (std::size_t i = 0; i < free.size(); ++i) {
    std::vector<Axis> axes = ragged;
    for (const std::int64_t size : awkward_sizes(free[i], listed)) {
      axes[i].size = size;
      cases.push_back({name_with(base, axes), base.index, axes});
    }
  }
  for (const Duty duty : {Duty::answer, Duty::answer_or_refuse}) {
    for (const Variation variation : duty == Duty::answer ? semantics.supported : semantics.unsupported) {
      cases.push_back({fmt::format("{} {}", name_with(base, ragged), name(variation)), base.index, ragged,
                       variation, duty});
    }
  }
}

}  // namespace

std::vector<EdgeCase> edge_cases_for(const Semantics& semantics, const std::vector<Case>& listed) {
  // Listed cases that differ in free axes alone give the same names, and so one set. Without such an axis, a
  // variation
  // has a listed case's sizes, and takes the smallest: for each dtype or pass, if several have those sizes.
  const Case& smallest = *std::ranges::min_element(listed, {}, &Case::bytes);
  std::vector<EdgeCase> cases;
  for (const Case& base : listed) {
    if (!semantics.any_size.empty() || base.axes == smallest.axes)
      add_edge_cases(semantics, listed, base, cases);
  }
  std::set<std::string> seen;
  for (const Case& sizes : listed) seen.insert(sizes.name);
  std::erase_if(cases, [&](const EdgeCase& edge) { return !seen.insert(edge.name).second; });
  return cases;
}

}  // namespace kassay
