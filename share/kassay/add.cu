#include <kassay/kernel.hpp>

__global__ void add(const float* x, const float* r, float* y, std::int64_t n) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + r[i];
}

KASSAY_KERNEL(call) {
  const std::int64_t n = call.axis("n");
  add<<<static_cast<unsigned>((n + 255) / 256), 256, 0, call.stream()>>>(
      call.input<float>("x"), call.input<float>("r"), call.output<float>("y"), n);
}
