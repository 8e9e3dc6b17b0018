// Typed access to a problem file's TOML, in which every complaint names the file and the line.
#pragma once

// toml++ asserts on some malformed files, such as a lone "[=", just before it would report their error.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "problem/case.hpp"

namespace kassay {

[[nodiscard]] toml::table parse_toml(const fs::path& path);

/// "problem.toml:12".
[[nodiscard]] std::string origin_of(const toml::node& node);
[[noreturn]] void refuse(const toml::node& node, std::string_view cause);

struct Entry {
  std::string key;
  const toml::node* value;
};

/// A table's entries in the order of the file. `what` names the table in complaints.
[[nodiscard]] std::vector<Entry> entries_of(const toml::node& table, std::string_view what);

/// An array's items; a lone value counts as an array of one.
[[nodiscard]] std::vector<const toml::node*> items_of(const toml::node& node);

[[nodiscard]] std::string string_of(const toml::node& node, std::string_view what);
[[nodiscard]] bool bool_of(const toml::node& node, std::string_view what);

/// A whole number, or an expression over the case's axes.
[[nodiscard]] std::int64_t integer_of(const toml::node& node, std::string_view what, const Case& sizes);

/// A table with a fixed set of keys, in any letter case. Any other key is refused.
class Fields {
 public:
  /// Which entries may have a key that is not known; the caller reads those itself.
  enum class Others { none, tables };

  Fields(const toml::node& table, std::string what, std::initializer_list<std::string_view> known,
         Others others = Others::none);

  [[nodiscard]] const toml::node* find(const std::string& key) const;
  [[nodiscard]] const toml::node& require(const std::string& key) const;

 private:
  const toml::node* table_;
  std::string what_;
  std::map<std::string, const toml::node*> values_;
};

}  // namespace kassay
