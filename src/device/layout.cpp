#include "device/layout.hpp"

#include <algorithm>

namespace kassay {

Layout::Layout(const Case& sizes, std::size_t slot_count, std::size_t sweep_size)
    : slot_bytes(alignment),
      slots(slot_count),
      sweep_bytes(round_up(sweep_size, alignment)),
      written_share(static_cast<double>(sizes.result_bytes()) /
                    static_cast<double>(std::max<std::size_t>(sizes.bytes(), 1))) {
  for (const Tensor& tensor : sizes.tensors) {
    if (sizes.fence == Fence::none) {
      offsets.push_back(slot_bytes);
      slot_bytes += round_up(tensor.bytes(), alignment) + alignment;
      continue;
    }
    const std::size_t start = round_up(slot_bytes, fence_bytes) + fence_bytes;
    const std::size_t end = start + round_up(tensor.bytes(), fence_bytes);
    const bool before = sizes.fence == Fence::before;
    offsets.push_back(before ? start : end - round_up(tensor.bytes(), promised_alignment));
    fences.push_back(before ? start - fence_bytes : end);
    slot_bytes = end + fence_bytes;
  }
}

}  // namespace kassay
