// The only header of this folder that others include. It needs no CUDA toolkit.
#pragma once

#include "device/runner.hpp"

namespace kassay {

[[nodiscard]] std::unique_ptr<Device> open_cuda_device(int index);
[[nodiscard]] std::unique_ptr<Runner> open_cuda_runner(int index);

}  // namespace kassay
