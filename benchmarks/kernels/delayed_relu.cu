// The fused residual + ReLU of the examples, in which each thread first waits for `delay` cycles.
#include <kassay/kernel.hpp>

#include "delay.cuh"

__global__ void delayed(const float4* x, const float4* r, float4* y, int cycles) {
  spin_cycles(cycles);
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = x[i];
  const float4 q = r[i];
  y[i] = {fmaxf(p.x + q.x, 0), fmaxf(p.y + q.y, 0), fmaxf(p.z + q.z, 0), fmaxf(p.w + q.w, 0)};
}

KASSAY_KERNEL(call) {
  constexpr int threads = 256;
  if (call.axis("n") % (4 * threads) != 0) throw std::invalid_argument("n must be whole blocks");
  delayed<<<call.axis("n") / (4 * threads), threads, 0, call.stream()>>>(
      static_cast<const float4*>(call.input<void>("x")), static_cast<const float4*>(call.input<void>("r")),
      static_cast<float4*>(call.output<void>("y")), static_cast<int>(call.axis("delay")));
}
