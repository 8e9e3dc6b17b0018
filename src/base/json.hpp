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

}  // namespace kassay

namespace nlohmann {

template <kassay::Named Enum>
struct adl_serializer<Enum, void> {
  static void to_json(kassay::Json& json, Enum value) { json = kassay::name(value); }
  static void from_json(const kassay::Json& json, Enum& value) {
    const auto known = kassay::from_name<Enum>(json.get<std::string>());
    if (!known) throw std::invalid_argument("unknown name " + kassay::dump(json));
    value = *known;
  }
};

template <class T>
struct adl_serializer<std::optional<T>, void> {
  static void to_json(kassay::Json& json, const std::optional<T>& value) {
    json = value ? kassay::Json(*value) : kassay::Json();
  }
  static void from_json(const kassay::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};

template <>
struct adl_serializer<kassay::Nanos, void> {
  static void to_json(kassay::Json& json, kassay::Nanos time) { json = time.count(); }
  static void from_json(const kassay::Json& json, kassay::Nanos& time) {
    time = kassay::Nanos(json.get<double>());
  }
};

}  // namespace nlohmann
