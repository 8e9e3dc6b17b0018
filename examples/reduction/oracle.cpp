#include <kassay/kernel.hpp>
#include <numeric>

KASSAY_KERNEL(call) {
  const auto* x = call.input<double>("x");
  *call.output<double>("total") = std::accumulate(x, x + call.axis("n"), 0.0);
}
