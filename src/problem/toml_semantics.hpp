#pragma once

#include "problem/semantics.hpp"
#include "problem/toml_fields.hpp"

namespace kassay {

/// The keys that native and Python problems share.
[[nodiscard]] Semantics read_semantics(const Fields& problem);

}  // namespace kassay
