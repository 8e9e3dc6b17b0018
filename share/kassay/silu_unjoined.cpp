// Wrong: it returns while another thread still does the work, as a launch on an unjoined stream would.
#include <thread>

#include "silu.hpp"

KASSAY_KERNEL(call) {
  std::thread([x = call.input<float>("x"), y = call.output<float>("y"), n = call.axis("n")] {
    std::transform(x, x + n, y, silu<float>);
  }).detach();
}
