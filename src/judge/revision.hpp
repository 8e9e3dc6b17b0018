#pragma once

#include <string>

#include "base/files.hpp"

namespace kassay {

/// The file that `spec` names: a path, or GITREV:path as git reads it. A revision's whole tree is unpacked
/// into the cache, so that the file finds the neighbours that it had then. Throws a UsageError.
[[nodiscard]] fs::path file_at_revision(const std::string& spec);

}  // namespace kassay
