// Facts about this machine, and its memory.
#pragma once

#include <optional>

#include "base/fd.hpp"
#include "device/device.hpp"

namespace kassay {

[[nodiscard]] DeviceInfo describe_host();

/// What can be allocated without swapping, within this process's control group too.
[[nodiscard]] std::size_t available_host_bytes();

/// A figure in kB from a file such as /proc/self/status.
[[nodiscard]] std::optional<std::size_t> proc_bytes(const char* file, std::string_view key);

/// All pages are present from the start, so that no call pays for a page fault.
class HostBuffer : public Buffer {
 public:
  /// Private memory if `shared` is empty.
  HostBuffer(Fd shared, std::size_t bytes);
  ~HostBuffer() override;

  [[nodiscard]] std::byte* data() const override { return data_; }
  [[nodiscard]] int descriptor() const override { return shared_.get(); }

 private:
  Fd shared_;
  std::size_t bytes_;
  std::byte* data_ = nullptr;
};

}  // namespace kassay
