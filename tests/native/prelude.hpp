// Lets one test kernel serve both devices: `each(n, [=] DEVICE(Index i) { ... })`.
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <kassay/kernel.hpp>

using Index = std::int64_t;

#ifdef __CUDACC__
#define DEVICE __device__

template <class Body>
__global__ void each_kernel(Index n, Body body) {
  const Index i = blockIdx.x * Index{blockDim.x} + threadIdx.x;
  if (i < n) body(i);
}

template <class Body>
void each_on(cudaStream_t stream, Index n, Body body) {
  if (n > 0) each_kernel<<<(n + 255) / 256, 256, 0, stream>>>(n, body);
}

__device__ inline Index now_ns() {
  Index time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}
#else
#define DEVICE

template <class Body>
void each_on(void* /*stream*/, Index n, Body body) {
  for (Index i = 0; i < n; ++i) body(i);
}

inline Index now_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}
#endif

DEVICE inline void spin_us(Index us) {
  for (const Index start = now_ns(); now_ns() - start < 1000 * us;) {
  }
}
