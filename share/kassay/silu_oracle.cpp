#include "silu.hpp"

KASSAY_KERNEL(call) {
  map_each<double>(call, [](double x) { return silu(x); });
}
