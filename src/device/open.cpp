#include "device/cpu/cpu.hpp"
#include "device/cuda/cuda.hpp"

namespace kassay {

std::unique_ptr<Device> open_device(DeviceId id) {
  return id.kind == DeviceKind::cuda ? open_cuda_device(id.index) : open_cpu_device();
}

std::unique_ptr<Runner> open_runner(DeviceId id) {
  return id.kind == DeviceKind::cuda ? open_cuda_runner(id.index) : open_cpu_runner();
}

}  // namespace kassay
