#include <algorithm>
#include <functional>
#include <kassay/kernel.hpp>

KASSAY_KERNEL(call) {
  const auto* x = call.input<double>("x");
  std::transform(x, x + call.axis("n"), call.input<double>("r"), call.output<double>("y"), std::plus());
}
