#include "device/cuda/gate.hpp"

#include "device/cuda/buffers.hpp"

namespace kassay {

Gate::Gate(const Context& context)
    : kernel_(context.kernel("kassay_gate")),
      memory_(allocate_on_gpu(context.device(), sizeof(GateState), Placement::spilled)) {
  state().opened = 0;
  state().expired = 0;
}

void Gate::close(Nanos bound) {
  launch(kernel_, {}, memory_->data(), ++number_, static_cast<std::uint64_t>(bound.count()));
}

std::size_t Gate::take_expired() {
  const std::size_t expired = state().expired;
  state().expired = 0;
  return expired;
}

}  // namespace kassay
