// nlohmann-json, taught the project's own vocabulary: named enums, optionals and times.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>

#include "base/names.hpp"
#include "base/time.hpp"

namespace kassay {

using Json = nlohmann::ordered_json;

/// Text from candidates need not be valid UTF-8.
[[nodiscard]] inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

/// A callback for `parse`, since walking a value recurses.
template <class AnyJson>
bool refusing_deep_nesting(int depth, typename AnyJson::parse_event_t /*event*/, AnyJson& /*value*/) {
  if (depth > 32) throw std::invalid_argument("it is nested too deeply");
  return true;
}

}  // namespace kassay

namespace nlohmann {

template <kassay::Named Enum>
struct adl_serializer<Enum, void> {
  static void to_json(auto& json, Enum value) { json = kassay::name(value); }
  static void from_json(const auto& json, Enum& value) {
    const auto word = json.template get<std::string>();
    const auto known = kassay::from_name<Enum>(word);
    if (!known) throw std::invalid_argument("unknown name " + word);
    value = *known;
  }
};

template <class T>
struct adl_serializer<std::optional<T>, void> {
  template <class AnyJson>
  static void to_json(AnyJson& json, const std::optional<T>& value) {
    json = value ? AnyJson(*value) : AnyJson();
  }
  static void from_json(const auto& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.template get<T>());
  }
};

/// In its own unit.
template <class Unit>
struct adl_serializer<std::chrono::duration<double, Unit>, void> {
  static void to_json(auto& json, std::chrono::duration<double, Unit> time) { json = time.count(); }
  static void from_json(const auto& json, std::chrono::duration<double, Unit>& time) {
    time = std::chrono::duration<double, Unit>(json.template get<double>());
  }
};

}  // namespace nlohmann
