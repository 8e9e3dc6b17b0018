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
    offsets.push_back(slot_bytes);
    slot_bytes += round_up(tensor.bytes(), alignment) + alignment;
  }
}

}  // namespace kassay
