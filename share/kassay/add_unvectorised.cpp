// One element at a time, as a build without optimisation would go.
#include <kassay/kernel.hpp>

KASSAY_KERNEL(call) {
  const auto* x = call.input<float>("x");
  const auto* r = call.input<float>("r");
  volatile float* y = call.output<float>("y");
  const std::int64_t n = call.axis("n");
  for (std::int64_t i = 0; i < n; ++i) y[i] = x[i] + r[i];
}
