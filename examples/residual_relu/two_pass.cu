// The baseline: an add and then a ReLU, as a framework runs them.
#include <kassay/kernel.hpp>

#include "map4.cuh"

struct Add {
  __device__ float operator()(float x, float r) const { return x + r; }
};

struct Relu {
  __device__ float operator()(float sum, float /*unused*/) const { return fmaxf(sum, 0); }
};

KASSAY_KERNEL(call) {
  float* y = call.output<float>("y");
  const std::int64_t n = call.axis("n");
  launch_map4(call.input<float>("x"), call.input<float>("r"), y, n, Add{}, call.stream());
  launch_map4(y, y, y, n, Relu{}, call.stream());
}
