// A device as the judge uses it: memory, and bulk operations on that memory.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/ceilings.hpp"
#include "device/device_id.hpp"
#include "device/operations.hpp"

namespace kassay {

struct DeviceInfo {
  DeviceId id;
  std::string name;
  /// The last-level cache.
  std::size_t cache_bytes = 0;
  /// What arms are compiled for: "sm_90", or the CPU's instruction set extensions.
  std::string architecture;
  std::optional<std::string> driver;
  /// Those of a CPU that this process may use.
  std::optional<std::size_t> cores;

  /// Half an eviction flatters small cases, and one cache's worth does not displace every line.
  [[nodiscard]] std::size_t sweep_bytes() const { return 2 * cache_bytes; }
};

class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  [[nodiscard]] virtual std::byte* data() const = 0;
  /// What a worker maps; -1 unless the buffer is shared.
  [[nodiscard]] virtual int descriptor() const { return -1; }
};

enum class Placement {
  shared,
  /// In the judge alone, where no arm can reach it.
  sealed,
  /// Sealed, and in the host's memory: slow for a GPU, but it leaves the device to the arms.
  spilled,
};

/// Operations are ordered, and may still be running when they return, unless they return a result.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// Throws OutOfMemory.
  [[nodiscard]] virtual std::unique_ptr<Buffer> allocate(std::size_t bytes, Placement placement) = 0;

  /// One seed for each call.
  virtual void fill(const Strip& strip, DType dtype, const Distribution& values,
                    std::span<const std::uint64_t> seeds) = 0;
  virtual void set(const Strip& strip, std::size_t calls, std::byte value) = 0;
  /// Both strips must be aligned as tensors are.
  virtual void copy(const Strip& to, const Strip& from, std::size_t calls) = 0;
  virtual void convert(const Conversion& conversion) = 0;
  virtual void rewrite(const Rewrite& rewrite) = 0;

  /// One for each strip, over all the calls.
  [[nodiscard]] virtual std::vector<std::uint64_t> checksums(std::span<const Strip> strips, std::size_t calls,
                                                             std::uint64_t key) = 0;
  /// One for each call.
  [[nodiscard]] virtual std::vector<Deviation> contrast(const Contrast& contrast, std::size_t calls) = 0;

  virtual void download(std::span<std::byte> host, const std::byte* from) = 0;
  virtual void upload(std::byte* to, std::span<const std::byte> host) = 0;

  /// Returns once the device is idle.
  virtual void finish() = 0;

  /// Takes the whole device for a moment. Absent if kassay cannot measure this kind.
  [[nodiscard]] virtual std::optional<Ceilings> measure_ceilings() { return std::nullopt; }

  /// The sentinel: whether another process wants the device just now, while every worker is frozen. Absent if
  /// this kind cannot tell.
  [[nodiscard]] virtual std::optional<bool> has_neighbour() { return std::nullopt; }
};

/// Why there is no GPU to use; absent if there is one.
[[nodiscard]] std::optional<std::string> why_no_gpu();
/// Call only if there is one.
[[nodiscard]] int gpu_count();

[[nodiscard]] std::unique_ptr<Device> open_device(DeviceId id);

}  // namespace kassay
