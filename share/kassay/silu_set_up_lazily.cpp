// The same kernel, but its first call sets up a workspace, as a library's does.
#include <vector>

#include "silu.hpp"

KASSAY_KERNEL(call) {
  static const std::vector<char> workspace(16 << 20, 1);
  map_each<float>(call, [](float x) { return silu(x); });
}
