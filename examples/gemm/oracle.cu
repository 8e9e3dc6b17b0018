#include <kassay/kernel.hpp>

__global__ void multiply(const double* a, const double* b, double* c, std::int64_t m, std::int64_t n,
                         std::int64_t k) {
  const std::int64_t row = blockIdx.y * blockDim.y + threadIdx.y;
  const std::int64_t column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  double sum = 0;
  for (std::int64_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

KASSAY_KERNEL(call) {
  const std::int64_t m = call.axis("m");
  const std::int64_t n = call.axis("n");
  multiply<<<dim3((n + 31) / 32, (m + 31) / 32), dim3(32, 32), 0, call.stream()>>>(
      call.input<double>("a"), call.input<double>("b"), call.output<double>("c"), m, n, call.axis("k"));
}
