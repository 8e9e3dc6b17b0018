#pragma once

#include "judge/arena.hpp"

namespace kassay {

/// Gives `views` the inputs of `dense`'s first slot, each in its own layout and with NaN in the gaps. Where
/// a view makes elements share their memory, `dense` gets the values that result.
void arrange_views(const Arena& dense, const Arena& views);

}  // namespace kassay
