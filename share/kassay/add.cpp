#include <algorithm>
#include <functional>
#include <kassay/kernel.hpp>

KASSAY_KERNEL(call) {
  const auto* x = call.input<float>("x");
  std::transform(x, x + call.axis("n"), call.input<float>("r"), call.output<float>("y"), std::plus());
}
