// The baseline: an add and then a ReLU, as a framework runs them.
#include <algorithm>
#include <kassay/kernel.hpp>

namespace {

// Not inlined, or the compiler would fuse the two.
[[gnu::noinline]] void add(const float* x, const float* r, float* y, std::int64_t n) {
  for (std::int64_t i = 0; i < n; ++i) y[i] = x[i] + r[i];
}

[[gnu::noinline]] void relu(float* y, std::int64_t n) {
  for (std::int64_t i = 0; i < n; ++i) y[i] = std::max(y[i], 0.0F);
}

}  // namespace

KASSAY_KERNEL(call) {
  auto* y = call.output<float>("y");
  add(call.input<float>("x"), call.input<float>("r"), y, call.axis("n"));
  relu(y, call.axis("n"));
}
