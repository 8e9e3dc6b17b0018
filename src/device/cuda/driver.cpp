#include "device/cuda/driver.hpp"

#include <fmt/format.h>

#include "device/device.hpp"

namespace kassay {
namespace {

std::string explain(const Driver& api, CUresult status) {
  const char* code = nullptr;
  const char* text = nullptr;
  if (api.cuGetErrorName(status, &code) != CUDA_SUCCESS ||
      api.cuGetErrorString(status, &text) != CUDA_SUCCESS) {
    return fmt::format("CUDA error {}", static_cast<int>(status));
  }
  return fmt::format("{} ({})", text, code);
}

Driver load_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) throw HarnessError("no NVIDIA driver is installed (libcuda.so.1 was not found)");
  const Driver api{library};
  if (const CUresult status = api.cuInit(0); status != CUDA_SUCCESS) {
    throw HarnessError("the NVIDIA driver did not start: " + explain(api, status));
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = load_driver();
  return api;
}

void check(CUresult status, std::string_view doing) {
  switch (status) {
    case CUDA_SUCCESS: return;
    case CUDA_ERROR_OUT_OF_MEMORY: throw OutOfMemory(fmt::format("{}: the GPU is out of memory", doing));
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED: throw DeviceFault(explain(driver(), status));
    default: throw HarnessError(fmt::format("{}: {}", doing, explain(driver(), status)));
  }
}

int gpu_count() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "counting GPUs");
  return count;
}

std::optional<std::string> why_no_gpu() {
  try {
    (void)driver();
    return std::nullopt;
  } catch (const HarnessError& error) {
    return error.what();
  }
}

}  // namespace kassay
