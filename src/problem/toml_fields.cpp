#include "problem/toml_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "problem/expression.hpp"

namespace kassay {
namespace {

constexpr std::size_t max_file_bytes = 256 << 10;

/// toml++ bounds the nesting of arrays, but recurses once for each part of a dotted key.
constexpr std::ptrdiff_t max_dots_in_line = 1000;

void refuse_deep_keys(const fs::path& path, std::string_view text) {
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view current = text.substr(0, text.find('\n'));
    if (std::ranges::count(current, '.') > max_dots_in_line) {
      throw UsageError(
          fmt::format("{}:{}: a line may have at most {} dots", path.string(), line, max_dots_in_line));
    }
    text.remove_prefix(std::min(text.size(), current.size() + 1));
  }
}

}  // namespace

toml::table parse_toml(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored) && fs::file_size(path) > max_file_bytes) {
    throw UsageError(
        fmt::format("{}: a problem file may have at most {}", path.string(), format_bytes(max_file_bytes)));
  }
  const auto text = read_file(path);
  if (!text) throw UsageError(fmt::format("{}: cannot read this file", path.string()));
  refuse_deep_keys(path, *text);
  try {
    return toml::parse(*text, path.string());
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}:{}: {}", path.string(), error.source().begin.line, error.description()));
  }
}

std::string origin_of(const toml::node& node) {
  const toml::source_region& source = node.source();
  return fmt::format("{}:{}", source.path ? *source.path : "", std::max(source.begin.line, 1U));
}

void refuse(const toml::node& node, std::string_view cause) {
  throw UsageError(node.source().path ? fmt::format("{}: {}", origin_of(node), cause) : std::string(cause));
}

std::vector<Entry> entries_of(const toml::node& table, std::string_view what) {
  if (!table.is_table()) refuse(table, fmt::format("{} must be a table", what));
  std::vector<Entry> entries;
  for (const auto& [key, value] : *table.as_table()) entries.push_back({std::string(key.str()), &value});
  std::ranges::sort(entries, [](const Entry& left, const Entry& right) {
    return left.value->source().begin < right.value->source().begin;
  });
  return entries;
}

std::vector<const toml::node*> items_of(const toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) items.push_back(&item);
  return items;
}

std::string string_of(const toml::node& node, std::string_view what) {
  if (!node.is_string()) refuse(node, fmt::format("{} must be a string", what));
  const std::string& text = node.as_string()->get();
  if (text.find('\0') != std::string::npos) refuse(node, fmt::format("{} holds a NUL character", what));
  return text;
}

bool bool_of(const toml::node& node, std::string_view what) {
  if (!node.is_boolean()) refuse(node, fmt::format("{} must be true or false", what));
  return node.as_boolean()->get();
}

std::int64_t integer_of(const toml::node& node, std::string_view what, const Case& sizes) {
  if (node.is_integer()) return node.as_integer()->get();
  if (node.is_floating_point()) {  // such as 1e6
    const double value = node.as_floating_point()->get();
    if (std::abs(value) >= 0x1p63) refuse(node, fmt::format("{} overflows 64 bits", what));
    if (value == std::floor(value)) return static_cast<std::int64_t>(value);
  }
  if (!node.is_string())
    refuse(node, fmt::format("{} must be a whole number, or an expression in quotes", what));
  try {
    return evaluate(node.as_string()->get(), sizes.axes);
  } catch (const ExpressionError& error) {
    refuse(node, fmt::format("{}, in the case at {}: {}", what, sizes.origin, error.what()));
  }
}

Fields::Fields(const toml::node& table, std::string what, std::initializer_list<std::string_view> known,
               Others others)
    : table_(&table), what_(std::move(what)) {
  for (const auto& [key, value] : entries_of(table, what_)) {
    if (others == Others::tables && value->is_table()) continue;
    const std::string lower = lowercase(key);
    if (std::ranges::find(known, lower) == known.end()) {
      refuse(*value, fmt::format("unknown key '{}' in {}; {}", key, what_, suggest(key, known)));
    }
    if (!values_.emplace(lower, value).second) refuse(*value, fmt::format("{} has '{}' twice", what_, lower));
  }
}

const toml::node* Fields::find(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? nullptr : found->second;
}

const toml::node& Fields::require(const std::string& key) const {
  const toml::node* value = find(key);
  if (value == nullptr) refuse(*table_, fmt::format("{} needs '{}'", what_, key));
  return *value;
}

}  // namespace kassay
