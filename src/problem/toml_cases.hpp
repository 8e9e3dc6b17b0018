#pragma once

#include <vector>

#include <span>

#include "problem/case.hpp"
#include "problem/toml_fields.hpp"

namespace kassay {

/// Works out the problem's tensors, scalars and FLOP count for each of its cases.
[[nodiscard]] std::vector<Case> read_cases(const Fields& problem);

/// The same for a case that is not listed: a listed one, with some of its axes changed.
[[nodiscard]] Case read_resized_case(const Fields& problem, std::size_t listed, std::span<const Axis> axes);

}  // namespace kassay
