#include "base/errors.hpp"

#include <cerrno>
#include <string>
#include <system_error>

namespace kassay {

void throw_errno(std::string_view doing) {
  const int code = errno;
  const std::string message = std::string(doing) + ": " + std::generic_category().message(code);
  if (code == ENOMEM) throw OutOfMemory(message);
  throw HarnessError(message);
}

}  // namespace kassay
