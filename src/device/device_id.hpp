#pragma once

#include <string>

#include "base/names.hpp"

namespace kassay {

enum class DeviceKind { cpu, cuda };
constexpr auto names_of(DeviceKind /*tag*/) { return names("cpu", "cuda"); }

struct DeviceId {
  DeviceKind kind = DeviceKind::cpu;
  int index = 0;

  /// "cpu" or "cuda:0".
  [[nodiscard]] std::string text() const {
    return kind == DeviceKind::cpu ? "cpu" : "cuda:" + std::to_string(index);
  }
};

}  // namespace kassay
