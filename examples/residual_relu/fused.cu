// The candidate: one pass.
#include <kassay/kernel.hpp>

#include "map4.cuh"

struct AddRelu {
  __device__ float operator()(float x, float r) const { return fmaxf(x + r, 0); }
};

KASSAY_KERNEL(call) {
  launch_map4(call.input<float>("x"), call.input<float>("r"), call.output<float>("y"), call.axis("n"),
              AddRelu{}, call.stream());
}
