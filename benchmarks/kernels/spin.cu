// Takes a known time.
#include <kassay/kernel.hpp>

#include "delay.cuh"

__global__ void spin(std::int64_t ns, std::int32_t* done) {
  const std::int64_t start = now();
  *done = 1;
  while (now() - start < ns) {
  }
}

KASSAY_KERNEL(call) { spin<<<1, 1, 0, call.stream()>>>(call.axis("ns"), call.output<std::int32_t>("done")); }
