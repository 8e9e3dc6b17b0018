#pragma once

#include <vector>

#include "problem/case.hpp"
#include "problem/toml_fields.hpp"

namespace kassay {

/// Works out the problem's tensors, scalars and FLOP count for each of its cases.
[[nodiscard]] std::vector<Case> read_cases(const Fields& problem);

}  // namespace kassay
