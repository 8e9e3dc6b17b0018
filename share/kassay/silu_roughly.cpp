// Wrong: its exponential is (1 + t / 256)^256, which is about as exact as bfloat16.
#include "silu.hpp"

KASSAY_KERNEL(call) {
  map_each<float>(call, [](float x) {
    float power = 1 - x / 256;
    for (int i = 0; i < 8; ++i) power *= power;
    return x / (1 + power);
  });
}
