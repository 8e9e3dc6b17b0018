#pragma once

#include "base/fd.hpp"
#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace kassay {

/// Shared buffers are made with the virtual memory API, which exports them as file descriptors.
[[nodiscard]] std::unique_ptr<Buffer> allocate_on_gpu(CUdevice device, std::size_t bytes,
                                                      Placement placement);

[[nodiscard]] std::unique_ptr<Buffer> map_on_gpu(CUdevice device, const Fd& shared, std::size_t bytes);

}  // namespace kassay
