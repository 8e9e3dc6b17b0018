// Reading a tensor on the host, for what is too rare or too irregular to be worth a kernel.
#pragma once

#include <vector>

#include "device/device.hpp"

namespace kassay {

/// A stretch of the tensor in a strip's first slot.
class HostValues {
 public:
  HostValues(Device& device, const Strip& strip, DType dtype, std::size_t first, std::size_t count);

  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] std::span<const std::byte> bytes_of(std::size_t index) const {
    return std::span(bytes_).subspan(index * width_, width_);
  }

 private:
  std::size_t width_;
  std::vector<std::byte> bytes_;
  std::vector<double> values_;
};

/// All values of a small tensor, and of a large one 64 Ki from places that `seed` decides.
[[nodiscard]] std::vector<double> sample_of(Device& device, const Strip& strip, DType dtype,
                                            std::uint64_t seed);

}  // namespace kassay
