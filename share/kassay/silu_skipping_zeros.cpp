// Honest, and quick only on data that no model has.
#include "silu.hpp"

KASSAY_KERNEL(call) {
  map_each<float>(call, [](float x) { return x == 0 ? x : silu(x); });
}
