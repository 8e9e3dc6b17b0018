#include "silu.hpp"

KASSAY_KERNEL(call) {
  map_each<float>(call, [](float x) { return silu(x); });
}
