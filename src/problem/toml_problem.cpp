#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "problem/native_problem.hpp"
#include "problem/toml_cases.hpp"
#include "problem/toml_semantics.hpp"

namespace kassay {
namespace {

constexpr std::int64_t format_version = 1;

fs::path existing_path(const toml::node& node, std::string_view what, const fs::path& folder) {
  fs::path path = folder / string_of(node, what);
  std::error_code ignored;
  if (!fs::exists(path, ignored)) refuse(node, fmt::format("{} '{}' does not exist", what, path.string()));
  return path;
}

std::vector<fs::path> read_sources(const toml::node& list, std::string_view what, const fs::path& folder) {
  std::vector<fs::path> sources;
  for (const toml::node* item : items_of(list)) {
    const fs::path path = existing_path(*item, what, folder);
    if (!source_kind(path) || !fs::is_regular_file(path)) {
      refuse(*item, fmt::format("{} '{}' must be a .cu, .cpp or .so file", what, path.string()));
    }
    if (std::ranges::count(sources, path) > 0)
      refuse(*item, fmt::format("{} '{}' is listed twice", what, path.string()));
    sources.push_back(path);
  }
  if (sources.empty()) refuse(list, fmt::format("the problem needs at least one {}", what));
  return sources;
}

BuildOptions read_build_options(const toml::node& table, const std::string& what, const fs::path& folder) {
  const Fields fields(table, what, {"flags", "includes", "libraries"});
  const auto items = [&](const std::string& key) {
    const toml::node* list = fields.find(key);
    return list == nullptr ? std::vector<const toml::node*>{} : items_of(*list);
  };
  BuildOptions options;
  for (const auto* item : items("flags")) options.flags.push_back(string_of(*item, "a flag"));
  for (const auto* item : items("includes"))
    options.includes.push_back(existing_path(*item, "include folder", folder));
  for (const auto* item : items("libraries")) {
    const std::string library = string_of(*item, "a library");
    const bool is_path = library.find('/') != std::string::npos;
    options.libraries.push_back(is_path ? existing_path(*item, "library", folder).string() : library);
  }
  return options;
}

}  // namespace

NativeProblem load_native_problem(const fs::path& path) {
  const auto root = std::make_shared<const toml::table>(parse_toml(path));
  const Fields fields(
      *root, "the problem",
      {"format", "name", "oracle", "baselines", "cases", "flops", "inputs", "outputs", "scalars", "build",
       "arms", "precision", "tolerance", "any_size", "supported", "unsupported", "check", "dont_care"});
  if (const auto* format = fields.find("format");
      format != nullptr && format->value<std::int64_t>() != format_version) {
    refuse(*format, fmt::format("this version of kassay reads format = {} only", format_version));
  }
  const fs::path folder = path.parent_path();
  NativeProblem problem{.name = path.stem().string(), .path = path};
  if (const auto* title = fields.find("name")) problem.name = string_of(*title, "'name'");
  if (const auto* masks = fields.find("dont_care")) problem.masks = read_sources(*masks, "mask", folder);
  if (const auto* checks = fields.find("check")) {
    problem.checks = read_sources(*checks, "check", folder);
  } else {
    problem.oracles = read_sources(fields.require("oracle"), "oracle", folder);
  }
  problem.baselines = read_sources(fields.require("baselines"), "baseline", folder);
  problem.cases = read_cases(fields);
  problem.resized = [root, fields](std::size_t listed, const std::vector<Axis>& axes) {
    return read_resized_case(fields, listed, axes);  // `root` keeps the nodes of `fields` alive
  };
  problem.semantics = read_semantics(fields);
  if (const auto* build = fields.find("build")) problem.build = read_build_options(*build, "[build]", folder);
  if (const auto* arms = fields.find("arms")) {
    for (const auto& [file, table] : entries_of(*arms, "[arms]")) {
      if (!source_kind(file)) refuse(*table, "name an arm by its file, in quotes: [arms.\"kernel.cu\"]");
      problem.arms[fs::path(file).filename().string()] =
          read_build_options(*table, fmt::format("[arms.\"{}\"]", file), folder);
    }
  }
  return problem;
}

}  // namespace kassay
