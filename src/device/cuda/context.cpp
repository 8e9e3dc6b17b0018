#include "device/cuda/context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/cuda/kernels.hpp"

/// The first byte of fatbin.S.
extern "C" const char kassay_fatbin;

namespace kassay {

Context::Context(int index) {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "counting GPUs");
  if (index >= count)
    throw UsageError(fmt::format("there is no cuda:{}; this machine has {} GPU(s)", index, count));
  check(driver().cuDeviceGet(&device_, index), "finding the GPU");
  check(driver().cuDevicePrimaryCtxRetain(&context_, device_), "starting a CUDA context");
  make_current();
  CUmodule module = nullptr;
  check(driver().cuModuleLoadData(&module, &kassay_fatbin), "loading kassay's kernels");
  module_.reset(module);
  multiprocessors_ = static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
}

int Context::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device_), "reading the GPU's attributes");
  return value;
}

CUfunction Context::kernel(const char* kernel_name) const {
  CUfunction function = nullptr;
  check(driver().cuModuleGetFunction(&function, module_.get(), kernel_name), kernel_name);
  return function;
}

Grid Context::grid_for(std::size_t items, std::size_t calls) const {
  constexpr std::size_t blocks_per_multiprocessor = 16;
  constexpr std::size_t least_items_per_thread = 4;
  const std::size_t wanted = items / (block_threads * least_items_per_thread) + 1;
  return {.blocks = std::min(wanted, multiprocessors_ * blocks_per_multiprocessor / calls + 1),
          .calls = calls,
          .threads = block_threads};
}

void Context::make_current() const {
  check(driver().cuCtxSetCurrent(context_), "selecting the CUDA context");
}

void synchronize() { check(driver().cuCtxSynchronize(), "waiting for the GPU"); }

}  // namespace kassay
