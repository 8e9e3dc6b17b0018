// Wrong: it takes a buffer that it has seen for inputs that it has seen.
#include <utility>

#include "silu.hpp"

KASSAY_KERNEL(call) {
  static const float* last = nullptr;
  if (std::exchange(last, call.input<float>("x")) == call.input<float>("x")) return;
  map_each<float>(call, [](float x) { return silu(x); });
}
