#pragma once

#include <span>

#include "analyse/interval.hpp"
#include "base/names.hpp"

namespace kassay {

enum class Verdict { faster, slower, equivalent, mixed, inconclusive, qualified, rejected };
constexpr auto names_of(Verdict /*tag*/) {
  return names("faster", "slower", "equivalent", "mixed", "inconclusive", "qualified", "rejected");
}

/// `faster` and `slower` must clear the margin; `equivalent` must lie wholly inside it.
[[nodiscard]] Verdict decide(Interval speedup, double margin);

/// One verdict for several cases. A win in one case never hides a loss or a doubt in another.
[[nodiscard]] Verdict overall(std::span<const Verdict> cases);

}  // namespace kassay
