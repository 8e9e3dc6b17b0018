// Puts L2 into a named state.
//
// The usual flush, a memset, leaves the cache full of dirty lines whose write-back the timed kernel pays for.
// Reading leaves it cold and clean. Lines that an arm loaded as persisting outlive either, so they are reset
// first.
#pragma once

#include "device/cuda/context.hpp"
#include "device/layout.hpp"
#include "device/turn.hpp"

namespace kassay {

class CacheControl {
 public:
  explicit CacheControl(const Context& context);

  /// For the calls that start at `slot`. Leaves a kernel running.
  void prepare(CacheState state, const Workspace& workspace, std::size_t slot) const;

  /// Undoes an arm's persisting lines and its set-aside, which would also take cache from the next arm.
  void unpin() const;

 private:
  void sweep(std::byte* data, std::size_t bytes, double written_share) const;

  const Context* context_;
  CUfunction sweep_;
  /// As found; absent on a GPU without persisting lines.
  std::optional<std::size_t> set_aside_;
};

}  // namespace kassay
