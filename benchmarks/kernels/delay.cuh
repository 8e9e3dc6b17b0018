#pragma once

#include <cstdint>

/// The GPU's wall clock, in nanoseconds.
__device__ inline std::int64_t now() {
  std::int64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ inline void spin_cycles(int cycles) {
  for (const auto start = static_cast<unsigned>(clock()); static_cast<unsigned>(clock()) - start < cycles;) {
  }
}
