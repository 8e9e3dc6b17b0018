// A quantiser, a threshold or an argmax jumps where rounding moves a value across a step. If few elements lie
// that near a step, the one disturbance that sets the limits may move none of them, and an honest arm one. So
// when a result misses in a few elements, the oracle is asked about those very elements again.
#pragma once

#include <functional>

#include "qualify/survey.hpp"

namespace kassay {

/// The oracle's output, in the output's own dtype, for inputs that are disturbed anew with each call. The
/// strip lasts until the next.
using Disturb = std::function<Strip()>;

/// Whether the oracle itself jumps to each of the values that miss, and the rest is within the limits.
[[nodiscard]] bool jumps_explain(Device& device, const Tensor& output, const Contrast& contrast,
                                 const Deviation& deviation, const Limits& limits, const Disturb& disturb);

}  // namespace kassay
