#include "base/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include "base/errors.hpp"

namespace kassay {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) == nullptr) {
    throw HarnessError("OpenSSL could not compute a SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

Secret Secret::random() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw_errno("drawing a seed");
  return Secret(fmt::format("{:02x}", fmt::join(bytes, "")));
}

Secret Secret::child(std::string_view purpose, std::uint64_t index) const {
  return Secret(sha256(fmt::format("{}/{}/{}", text_, purpose, index)));
}

std::uint64_t Secret::seed(std::string_view purpose, std::uint64_t index) const {
  const Secret derived = child(purpose, index);
  std::uint64_t value = 0;
  std::from_chars(derived.text_.data(), derived.text_.data() + 2 * sizeof(value), value, 16);
  return value;
}

}  // namespace kassay
