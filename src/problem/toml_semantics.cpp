#include "problem/toml_semantics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

double number_of(const toml::node& node, std::string_view what) {
  const auto value = node.is_number() ? node.value<double>() : std::nullopt;
  if (!value || std::isnan(*value)) refuse(node, fmt::format("{} must be a number", what));
  return *value;
}

double bound_of(const toml::node* node, std::string_view what) {
  const double value = node == nullptr ? 0 : number_of(*node, what);
  if (value < 0 || std::isinf(value)) refuse(*node, fmt::format("{} must be finite and not negative", what));
  return value;
}

double share_of(const toml::node& node) {
  const auto share = node.is_string() ? parse_percentage(string_of(node, "'quantile'"))
                                      : std::optional(number_of(node, "'quantile'"));
  if (!share || *share <= 0 || *share > 1) refuse(node, "'quantile' is a share, such as 0.99 or \"99%\"");
  return *share;
}

Override read_override(const toml::node& table, const std::string& what, Fields::Others others) {
  const Fields fields(table, what, {"atol", "rtol", "ulps", "bitwise", "quantile", "of"}, others);
  const auto has = [&](const char* key) { return fields.find(key) != nullptr; };
  const bool bitwise = has("bitwise") && bool_of(fields.require("bitwise"), "'bitwise'");
  const bool close = has("atol") || has("rtol");
  if ((bitwise && (close || has("ulps") || has("quantile"))) || (close && has("ulps")))
    refuse(table, what + " takes one of: atol and rtol, ulps, or bitwise, which has no quantile");

  Override rule{.atol = bound_of(fields.find("atol"), "'atol'"),
                .rtol = bound_of(fields.find("rtol"), "'rtol'"),
                .ulps = bound_of(fields.find("ulps"), "'ulps'")};
  if (close) rule.bound = Override::Bound::absolute_and_relative;
  if (has("ulps")) rule.bound = Override::Bound::ulps;
  if (bitwise) rule.bound = Override::Bound::bitwise;
  if (has("quantile")) rule.quantile = share_of(fields.require("quantile"));
  if (const auto* of = fields.find("of")) {
    const std::string unit = lowercase(trim(string_of(*of, "'of'")));
    if (unit == "elements" || unit == "element") {
      rule.unit = Override::Unit::element;
    } else if (unit != "rows" && unit != "row") {
      refuse(*of, "a quantile is of \"rows\" or of \"elements\"");
    }
  }
  return rule;
}

std::map<std::string, Override> read_overrides(const toml::node& table) {
  std::map<std::string, Override> rules{{"", read_override(table, "the tolerance", Fields::Others::tables)}};
  for (const auto& [output, value] : entries_of(table, "the tolerance")) {
    if (!value->is_table()) continue;
    rules[output] = read_override(*value, fmt::format("the tolerance of '{}'", output), Fields::Others::none);
  }
  if (rules[""].bound == Override::Bound::derived && rules[""].quantile == 1) rules.erase("");
  return rules;
}

std::vector<FreeAxis> read_free_axes(const toml::node& node) {
  std::vector<FreeAxis> axes;
  if (!node.is_table()) {
    for (const toml::node* item : items_of(node)) axes.push_back({string_of(*item, "an axis of any_size")});
    return axes;
  }
  for (const auto& [axis, least] : entries_of(node, "any_size")) {
    axes.push_back({axis, integer_of(*least, fmt::format("the least size of '{}'", axis), {})});
    if (axes.back().least < 0) refuse(*least, fmt::format("the least size of '{}' is negative", axis));
  }
  return axes;
}

Variation variation_of(const toml::node& node) {
  const std::string text = string_of(node, "a kind of input");
  std::string word = lowercase(trim(text));
  std::ranges::replace(word, '-', '_');
  if (const auto dtype = parse_dtype(word)) word = name(*dtype);
  if (const auto variation = from_name<Variation>(word)) return *variation;
  refuse(node, fmt::format("'{}' is no kind of input; {}", text, suggest(word, names_of(Variation{}))));
}

std::vector<Variation> read_variations(const toml::node* list, const std::vector<Variation>& taken) {
  std::vector<Variation> variations;
  if (list == nullptr) return variations;
  for (const toml::node* item : items_of(*list)) {
    const Variation variation = variation_of(*item);
    if (std::ranges::count(taken, variation) > 0)
      refuse(*item, fmt::format("'{}' is both supported and unsupported", name(variation)));
    if (std::ranges::count(variations, variation) == 0) variations.push_back(variation);
  }
  return variations;
}

Range read_domain(const toml::node& node) {
  const auto ends = items_of(node);
  if (ends.size() != 2) refuse(node, "the domain must be (low, high)");
  const Range domain{number_of(*ends[0], "the domain's low end"),
                     number_of(*ends[1], "the domain's high end")};
  if (domain.low > domain.high) refuse(node, "the domain has its low end above its high end");
  return domain;
}

}  // namespace

Semantics read_semantics(const Fields& problem) {
  Semantics semantics{.has_check = problem.find("check") != nullptr,
                      .has_mask = problem.find("dont_care") != nullptr};
  if (const auto* node = problem.find("precision")) {
    const std::string text = string_of(*node, "'precision'");
    semantics.precision = parse_precision(text);
    if (!semantics.precision)
      refuse(*node, fmt::format("unknown precision '{}'; {}", text, suggest(text, names_of(Precision{}))));
  }
  if (const auto* node = problem.find("domain")) semantics.domain = read_domain(*node);
  if (const auto* node = problem.find("tolerance")) semantics.overrides = read_overrides(*node);
  if (const auto* node = problem.find("any_size")) semantics.any_size = read_free_axes(*node);
  semantics.supported = read_variations(problem.find("supported"), {});
  semantics.unsupported = read_variations(problem.find("unsupported"), semantics.supported);
  return semantics;
}

Semantics parse_semantics(const std::string& text) try {
  const toml::table root = toml::parse(text);
  return read_semantics(Fields(
      root, "the problem",
      {"precision", "domain", "tolerance", "any_size", "supported", "unsupported", "check", "dont_care"}));
} catch (const toml::parse_error& error) {
  throw UsageError(fmt::format("a declaration cannot be read: {}", error.description()));
}

}  // namespace kassay
