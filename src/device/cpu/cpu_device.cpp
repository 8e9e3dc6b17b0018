#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/cpu/bulk.hpp"
#include "device/cpu/cpu.hpp"
#include "device/cpu/host.hpp"
#include "device/cpu/peaks.hpp"
#include "device/cpu/sensors.hpp"
#include "device/elements.hpp"

namespace kassay {
namespace {

Fd shared_memory(std::size_t bytes) {
  Fd memory(memfd_create("kassay", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  // Sealed, because a worker that truncated the file would crash the judge.
  if (!memory || ftruncate(memory.get(), static_cast<off_t>(bytes)) != 0 ||
      fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    throw_errno("making shared memory");
  }
  return memory;
}

class CpuDevice : public Device {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::size_t free_bytes() const override { return available_host_bytes(); }

  std::unique_ptr<Buffer> allocate(std::size_t bytes, Placement placement) override {
    // Linux would grant the request, and kill some process later.
    if (bytes > free_bytes()) {
      throw OutOfMemory(
          fmt::format("allocating {}: only {} is free", format_bytes(bytes), format_bytes(free_bytes())));
    }
    return std::make_unique<HostBuffer>(placement == Placement::shared ? shared_memory(bytes) : Fd(), bytes);
  }

  void fill(const Strip& strip, DType dtype, const Distribution& values,
            std::span<const std::uint64_t> seeds) override {
    for (std::size_t call = 0; call < seeds.size(); ++call)
      fill_on_host(strip.at(call), strip.bytes, dtype, values, seeds[call]);
  }

  void set(const Strip& strip, std::size_t calls, std::byte value) override {
    for (std::size_t call = 0; call < calls; ++call)
      std::memset(strip.at(call), static_cast<int>(value), strip.bytes);
  }

  void copy(const Strip& to, const Strip& from, std::size_t calls) override {
    for (std::size_t call = 0; call < calls; ++call) std::memcpy(to.at(call), from.at(call), from.bytes);
  }

  void convert(const Conversion& conversion) override {
    visit(conversion.dtype, [&]<class T>(T) {
      for (std::size_t i = 0; i < conversion.elements; ++i) convert_element<T>(conversion, i);
    });
  }

  void rewrite(const Rewrite& rewrite) override {
    visit(rewrite.dtype, [&]<class T>(T) {
      for (std::size_t i = 0; i < rewrite.elements; ++i) rewrite_element<T>(rewrite, i);
    });
  }

  std::vector<std::uint64_t> checksums(std::span<const Strip> strips, std::size_t calls,
                                       std::uint64_t key) override {
    std::vector<std::uint64_t> sums;
    for (const Strip& strip : strips) {
      std::uint64_t sum = 0;
      for (std::size_t call = 0; call < calls; ++call)
        sum += checksum_on_host(strip.at(call), strip.bytes, mix64(key + call));
      sums.push_back(sum);
    }
    return sums;
  }

  std::vector<Deviation> contrast(const Contrast& contrast, std::size_t calls) override {
    std::vector<Deviation> deviations;
    for (std::size_t call = 0; call < calls; ++call) deviations.push_back(contrast_on_host(contrast, call));
    return deviations;
  }

  void download(std::span<std::byte> host, const std::byte* from) override {
    std::memcpy(host.data(), from, host.size());
  }
  void upload(std::byte* to, std::span<const std::byte> host) override {
    std::memcpy(to, host.data(), host.size());
  }
  void finish() override {}

  std::optional<Ceilings> measure_ceilings() override { return measure_host_ceilings(info_); }
  std::optional<bool> has_neighbour() override { return cores_are_wanted(); }

 private:
  DeviceInfo info_ = describe_host();
};

}  // namespace

std::unique_ptr<Device> open_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace kassay
