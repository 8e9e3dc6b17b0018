#pragma once

#include <cuda.h>

#include <cstddef>
#include <memory>
#include <string_view>

#include "device/cuda/symbols.hpp"

namespace kassay {

struct Driver {
  void* library;

  KASSAY_SYMBOL(cuInit);
  KASSAY_SYMBOL(cuDriverGetVersion);
  KASSAY_SYMBOL(cuGetErrorName);
  KASSAY_SYMBOL(cuGetErrorString);
  KASSAY_SYMBOL(cuDeviceGet);
  KASSAY_SYMBOL(cuDeviceGetCount);
  KASSAY_SYMBOL(cuDeviceGetName);
  KASSAY_SYMBOL(cuDeviceGetAttribute);
  KASSAY_SYMBOL(cuDevicePrimaryCtxRetain);
  KASSAY_SYMBOL(cuCtxSetCurrent);
  KASSAY_SYMBOL(cuCtxSynchronize);
  KASSAY_SYMBOL(cuCtxGetLimit);
  KASSAY_SYMBOL(cuCtxSetLimit);
  KASSAY_SYMBOL(cuCtxResetPersistingL2Cache);
  KASSAY_SYMBOL(cuModuleLoadData);
  KASSAY_SYMBOL(cuModuleUnload);
  KASSAY_SYMBOL(cuModuleGetFunction);
  KASSAY_SYMBOL(cuLaunchKernel);
  KASSAY_SYMBOL(cuMemGetInfo);
  KASSAY_SYMBOL(cuMemAlloc);
  KASSAY_SYMBOL(cuMemFree);
  KASSAY_SYMBOL(cuMemHostAlloc);
  KASSAY_SYMBOL(cuMemFreeHost);
  KASSAY_SYMBOL(cuMemcpyDtoH);
  KASSAY_SYMBOL(cuMemcpyHtoD);
  KASSAY_SYMBOL(cuMemsetD8);
  KASSAY_SYMBOL(cuMemGetAllocationGranularity);
  KASSAY_SYMBOL(cuMemCreate);
  KASSAY_SYMBOL(cuMemRelease);
  KASSAY_SYMBOL(cuMemExportToShareableHandle);
  KASSAY_SYMBOL(cuMemImportFromShareableHandle);
  KASSAY_SYMBOL(cuMemAddressReserve);
  KASSAY_SYMBOL(cuMemAddressFree);
  KASSAY_SYMBOL(cuMemMap);
  KASSAY_SYMBOL(cuMemUnmap);
  KASSAY_SYMBOL(cuMemSetAccess);
  KASSAY_SYMBOL(cuEventCreate);
  KASSAY_SYMBOL(cuEventDestroy);
  KASSAY_SYMBOL(cuEventRecord);
  KASSAY_SYMBOL(cuEventElapsedTime);
  KASSAY_SYMBOL(cuStreamCreate);
  KASSAY_SYMBOL(cuStreamDestroy);
  KASSAY_SYMBOL(cuStreamBeginCapture);
  KASSAY_SYMBOL(cuStreamEndCapture);
  KASSAY_SYMBOL(cuGraphInstantiateWithFlags);
  KASSAY_SYMBOL(cuGraphUpload);
  KASSAY_SYMBOL(cuGraphLaunch);
  KASSAY_SYMBOL(cuGraphDestroy);
  KASSAY_SYMBOL(cuGraphExecDestroy);
};

/// Loaded and initialised on first use. Throws a HarnessError where there is no driver or no GPU.
[[nodiscard]] const Driver& driver();

/// Throws DeviceFault, OutOfMemory or HarnessError, whichever the status means.
void check(CUresult status, std::string_view doing);

[[nodiscard]] inline CUdeviceptr address_of(const std::byte* data) {
  return reinterpret_cast<CUdeviceptr>(data);
}

/// The status of a release is dropped: after a fault it fails too, and the fault is what matters.
template <auto Driver::*Function>
struct Release {
  template <class Handle>
  // NOLINTNEXTLINE(bugprone-exception-escape): the driver that made the handle is loaded.
  void operator()(Handle* handle) const noexcept {
    (void)(driver().*Function)(handle);
  }
};

using Module = std::unique_ptr<CUmod_st, Release<&Driver::cuModuleUnload>>;
using Event = std::unique_ptr<CUevent_st, Release<&Driver::cuEventDestroy>>;
using Stream = std::unique_ptr<CUstream_st, Release<&Driver::cuStreamDestroy>>;
using Graph = std::unique_ptr<CUgraph_st, Release<&Driver::cuGraphDestroy>>;
using GraphExec = std::unique_ptr<CUgraphExec_st, Release<&Driver::cuGraphExecDestroy>>;

}  // namespace kassay
