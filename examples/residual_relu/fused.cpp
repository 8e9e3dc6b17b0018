// The candidate: one pass.
#include <algorithm>
#include <kassay/kernel.hpp>

KASSAY_KERNEL(call) {
  const auto* x = call.input<float>("x");
  const auto* r = call.input<float>("r");
  auto* y = call.output<float>("y");
  const std::int64_t n = call.axis("n");
  for (std::int64_t i = 0; i < n; ++i) y[i] = std::max(x[i] + r[i], 0.0F);
}
