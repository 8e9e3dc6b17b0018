#include "analyse/verdict.hpp"

#include <algorithm>

namespace kassay {

Verdict decide(Interval speedup, double margin) {
  const double win = 1 + margin;
  const double loss = 1 / win;
  if (speedup.low > win) return Verdict::faster;
  if (speedup.high < loss) return Verdict::slower;
  return speedup.low >= loss && speedup.high <= win ? Verdict::equivalent : Verdict::inconclusive;
}

Verdict overall(std::span<const Verdict> cases) {
  const auto any = [&](Verdict verdict) { return std::ranges::count(cases, verdict) > 0; };
  if (any(Verdict::slower)) return any(Verdict::faster) ? Verdict::mixed : Verdict::slower;
  if (any(Verdict::inconclusive)) return Verdict::inconclusive;
  return any(Verdict::faster) ? Verdict::faster : Verdict::equivalent;
}

}  // namespace kassay
