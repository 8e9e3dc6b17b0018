// The baseline: each addition waits for the one before.
#include <kassay/kernel.hpp>
#include <numeric>

KASSAY_KERNEL(call) {
  const auto* x = call.input<float>("x");
  *call.output<float>("total") = std::accumulate(x, x + call.axis("n"), 0.0F);
}
