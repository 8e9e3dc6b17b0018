#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// Runs each candidate with a guard page after every tensor, and then with one before. Unlike a guard band, a
/// page shows reads too. Does nothing on a GPU.
void check_with_fences(Contest& contest, Case sizes);

}  // namespace kassay
