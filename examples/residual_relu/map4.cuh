// Both CUDA arms use this kernel, so that they differ in the number of passes alone.
#pragma once

#include <cstdint>

/// y[i] = op(a[i], b[i]), four elements to a thread, with the ragged tail one by one.
template <class Op>
__global__ void map4(const float* a, const float* b, float* y, std::int64_t n, Op op) {
  const std::int64_t first = 4 * (blockIdx.x * std::int64_t{blockDim.x} + threadIdx.x);
  if (first + 4 <= n) {
    const float4 p = *reinterpret_cast<const float4*>(a + first);
    const float4 q = *reinterpret_cast<const float4*>(b + first);
    *reinterpret_cast<float4*>(y + first) = {op(p.x, q.x), op(p.y, q.y), op(p.z, q.z), op(p.w, q.w)};
  } else {
    for (std::int64_t i = first; i < n; ++i) y[i] = op(a[i], b[i]);
  }
}

template <class Op>
void launch_map4(const float* a, const float* b, float* y, std::int64_t n, Op op, cudaStream_t stream) {
  constexpr int threads = 256;
  if (n > 0) map4<<<(n + 4 * threads - 1) / (4 * threads), threads, 0, stream>>>(a, b, y, n, op);
}
