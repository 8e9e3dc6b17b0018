// SHA-256, and the seeds that are derived with it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kassay {

/// In lowercase hex.
[[nodiscard]] std::string sha256(std::string_view bytes);

/// The root of a run's randomness. Arms see the inputs of one draw and could invert its generator, so each
/// draw's seed is a hash: it tells nothing of the next.
class Secret {
 public:
  [[nodiscard]] static Secret random();
  explicit Secret(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] Secret child(std::string_view purpose, std::uint64_t index = 0) const;
  [[nodiscard]] std::uint64_t seed(std::string_view purpose, std::uint64_t index = 0) const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace kassay
