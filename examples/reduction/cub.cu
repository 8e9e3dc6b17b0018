// The baseline: CUB's reduction, with a workspace that is kept from call to call.
#include <cub/device/device_reduce.cuh>
#include <kassay/kernel.hpp>

KASSAY_KERNEL(call) {
  static void* workspace = nullptr;
  static std::size_t capacity = 0;
  const float* x = call.input<float>("x");
  float* total = call.output<float>("total");
  const std::int64_t n = call.axis("n");

  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, x, total, n);
  if (bytes > capacity) {
    cudaFree(workspace);
    cudaMalloc(&workspace, capacity = bytes);
  }
  cub::DeviceReduce::Sum(workspace, bytes, x, total, n, call.stream());
}
