// From a trace of device activity to each call's time. Needs no CUDA toolkit.
#pragma once

#include <cstdint>
#include <vector>

#include "device/turn.hpp"

namespace kassay {

/// A kernel, a copy or a memset, on any stream.
struct Activity {
  enum class Kind { work, mark, gate };

  Kind kind = Kind::work;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
};

/// Each call's span, from the start of its first work to the end of its last. A group of n calls has n + 1
/// marks, the outer two launched on an idle device. Throws a HarnessError unless the trace holds exactly the
/// plan's marks and gates, so that neither a lost record nor a kernel with a stolen name can shorten a span.
[[nodiscard]] TurnReading spans_of(std::vector<Activity> trace, const TurnPlan& plan);

}  // namespace kassay
