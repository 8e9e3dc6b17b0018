// The candidate: shuffles within a warp, and one atomic addition for each block.
#include <algorithm>
#include <kassay/kernel.hpp>

constexpr int threads = 1024;

__device__ float warp_sum(float value) {
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(~0U, value, lanes);
  return value;
}

__global__ void sum(const float* x, float* total, std::int64_t n) {
  __shared__ float of_warp[threads / 32];
  float value = 0;
#pragma unroll 4
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) value += x[i];
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  value = warp_sum(of_warp[threadIdx.x]);
  if (threadIdx.x == 0) atomicAdd(total, value);
}

KASSAY_KERNEL(call) {
  float* total = call.output<float>("total");
  const std::int64_t n = call.axis("n");
  cudaMemsetAsync(total, 0, sizeof(float), call.stream());  // outputs start as poison
  sum<<<std::min<std::int64_t>(n / (4 * threads) + 1, 256), threads, 0, call.stream()>>>(
      call.input<float>("x"), total, n);
}
