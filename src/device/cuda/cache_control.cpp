#include "device/cuda/cache_control.hpp"

namespace kassay {
namespace {

std::size_t current_set_aside() {
  std::size_t bytes = 0;
  check(driver().cuCtxGetLimit(&bytes, CU_LIMIT_PERSISTING_L2_CACHE_SIZE), "reading the L2 set-aside");
  return bytes;
}

}  // namespace

CacheControl::CacheControl(const Context& context)
    : context_(&context), sweep_(context.kernel("kassay_sweep")) {
  if (context.attribute(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE) > 0)
    set_aside_ = current_set_aside();
}

void CacheControl::unpin() const {
  synchronize();  // the reset is not ordered with any stream
  if (!set_aside_) return;
  if (current_set_aside() != *set_aside_) {
    check(driver().cuCtxSetLimit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, *set_aside_),
          "restoring the L2 set-aside");
  }
  check(driver().cuCtxResetPersistingL2Cache(), "resetting persisting L2 lines");
}

void CacheControl::prepare(CacheState state, const Workspace& workspace, std::size_t slot) const {
  if (state == CacheState::untouched) return;
  unpin();
  const Layout& layout = workspace.layout;
  if (state == CacheState::hot) return sweep(workspace.slot(slot), layout.slot_bytes, 0);
  // Back-to-back calls pay for the write-back of earlier outputs. The first of a turn should too, so it finds
  // as many dirty lines as a long run of calls would have left.
  sweep(workspace.sweep(), layout.sweep_bytes, state == CacheState::rotating ? layout.written_share : 0);
}

void CacheControl::sweep(std::byte* data, std::size_t bytes, double written_share) const {
  launch(sweep_, context_->grid_for(bytes / 16), data, bytes, static_cast<unsigned>(written_share * 256));
}

}  // namespace kassay
