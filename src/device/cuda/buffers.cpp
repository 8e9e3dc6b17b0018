#include "device/cuda/buffers.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/text.hpp"
#include "device/cpu/host.hpp"
#include "device/layout.hpp"

namespace kassay {
namespace {

std::byte* pointer_to(CUdeviceptr address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's type for a pointer is an integer.
  return reinterpret_cast<std::byte*>(address);
}

CUmemAllocationProp shareable_on(CUdevice device) {
  return {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
          .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
          .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
}

class SharedBuffer : public Buffer {
 public:
  SharedBuffer(CUdevice device, std::size_t bytes) : properties_(shareable_on(device)) {
    std::size_t page = 0;
    check(driver().cuMemGetAllocationGranularity(&page, &properties_, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
          "reading the GPU's page size");
    bytes_ = round_up(bytes, page);
  }

  ~SharedBuffer() override {
    // Unlike cuMemFree, unmapping does not wait for kernels that still use the memory.
    (void)driver().cuCtxSynchronize();
    if (mapped_) (void)driver().cuMemUnmap(address_, bytes_);
    if (address_ != 0) (void)driver().cuMemAddressFree(address_, bytes_);
    if (handle_ != 0) (void)driver().cuMemRelease(handle_);
  }

  void create() {
    check(driver().cuMemCreate(&handle_, bytes_, &properties_, 0), "allocating " + format_bytes(bytes_));
    int descriptor = -1;
    check(driver().cuMemExportToShareableHandle(&descriptor, handle_,
                                                CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0),
          "exporting GPU memory");
    exported_ = Fd(descriptor);
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    map();
  }

  void import(const Fd& shared) {
    check(
        driver().cuMemImportFromShareableHandle(&handle_, pointer_to(static_cast<CUdeviceptr>(shared.get())),
                                                CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR),
        "importing GPU memory");
    map();
  }

  [[nodiscard]] std::byte* data() const override { return pointer_to(address_); }
  [[nodiscard]] int descriptor() const override { return exported_.get(); }

 private:
  void map() {
    check(driver().cuMemAddressReserve(&address_, bytes_, 0, 0, 0), "reserving GPU addresses");
    check(driver().cuMemMap(address_, bytes_, 0, handle_, 0), "mapping GPU memory");
    mapped_ = true;
    const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    check(driver().cuMemSetAccess(address_, bytes_, &access, 1), "enabling access to GPU memory");
  }

  CUmemAllocationProp properties_;
  std::size_t bytes_ = 0;
  CUmemGenericAllocationHandle handle_ = 0;
  CUdeviceptr address_ = 0;
  bool mapped_ = false;
  Fd exported_;
};

class SealedBuffer : public Buffer {
 public:
  explicit SealedBuffer(std::size_t bytes) {
    check(driver().cuMemAlloc(&address_, bytes), "allocating " + format_bytes(bytes));
  }
  ~SealedBuffer() override { (void)driver().cuMemFree(address_); }

  [[nodiscard]] std::byte* data() const override { return pointer_to(address_); }

 private:
  CUdeviceptr address_ = 0;
};

/// Pinned host memory has the same address on the GPU.
class SpilledBuffer : public Buffer {
 public:
  explicit SpilledBuffer(std::size_t bytes) {
    const std::string doing = "pinning " + format_bytes(bytes) + " of host memory";
    if (bytes > available_host_bytes()) throw OutOfMemory(doing + ": the host is out of memory");
    check(driver().cuMemHostAlloc(&data_, bytes, CU_MEMHOSTALLOC_DEVICEMAP), doing);
  }
  ~SpilledBuffer() override { (void)driver().cuMemFreeHost(data_); }

  [[nodiscard]] std::byte* data() const override { return static_cast<std::byte*>(data_); }

 private:
  void* data_ = nullptr;
};

}  // namespace

std::unique_ptr<Buffer> allocate_on_gpu(CUdevice device, std::size_t bytes, Placement placement) {
  bytes = std::max<std::size_t>(bytes, 1);
  if (placement == Placement::sealed) return std::make_unique<SealedBuffer>(bytes);
  if (placement == Placement::spilled) return std::make_unique<SpilledBuffer>(bytes);
  auto buffer = std::make_unique<SharedBuffer>(device, bytes);
  buffer->create();
  return buffer;
}

std::unique_ptr<Buffer> map_on_gpu(CUdevice device, const Fd& shared, std::size_t bytes) {
  auto buffer = std::make_unique<SharedBuffer>(device, bytes);
  buffer->import(shared);
  return buffer;
}

}  // namespace kassay
