// The cuBLAS GEMM of the examples, followed by a kernel that waits for `delay` cycles.
#include "../../examples/gemm/cublas.cuh"
#include "delay.cuh"

__global__ void wait(int cycles) { spin_cycles(cycles); }

KASSAY_KERNEL(call) {
  cublas_gemm(call);
  wait<<<1, 1, 0, call.stream()>>>(static_cast<int>(call.axis("delay")));
}
