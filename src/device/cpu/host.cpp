#include "device/cpu/host.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "device/cpu/sensors.hpp"

namespace kassay {
namespace {

/// For a machine that does not tell: larger than most, since too long a sweep only costs time.
constexpr std::size_t assumed_cache_bytes = 64 << 20;

std::optional<std::string> proc_value(const char* file, std::string_view key) {
  std::istringstream lines(read_file(file).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos && trim(std::string_view(line).substr(0, colon)) == key) {
      return std::string(trim(std::string_view(line).substr(colon + 1)));
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> leading_number(const std::optional<std::string>& text) {
  std::size_t value = 0;
  if (text && std::istringstream(*text) >> value) return value;
  return std::nullopt;
}

std::size_t last_level_cache_bytes() {
  std::size_t kibibytes = 0;
  std::error_code ignored;
  for (const auto& cache : fs::directory_iterator("/sys/devices/system/cpu/cpu0/cache", ignored)) {
    kibibytes = std::max(kibibytes, leading_number(read_file(cache.path() / "size")).value_or(0));
  }
  return kibibytes > 0 ? kibibytes << 10U : assumed_cache_bytes;
}

}  // namespace

DeviceInfo describe_host() {
  const char* cpuinfo = "/proc/cpuinfo";
  return {.name = proc_value(cpuinfo, "model name").value_or("CPU"),
          .cache_bytes = last_level_cache_bytes(),
          .architecture = proc_value(cpuinfo, "flags").value_or(proc_value(cpuinfo, "Features").value_or("")),
          .cores = Cores().all().size()};
}

std::optional<std::size_t> proc_bytes(const char* file, std::string_view key) {
  const auto kibibytes = leading_number(proc_value(file, key));
  return kibibytes ? std::optional(*kibibytes << 10U) : std::nullopt;
}

std::size_t available_host_bytes() {
  return std::min(proc_bytes("/proc/meminfo", "MemAvailable").value_or(SIZE_MAX),
                  leading_number(read_file("/sys/fs/cgroup/memory.max")).value_or(SIZE_MAX));
}

HostBuffer::HostBuffer(Fd shared, std::size_t bytes)
    : shared_(std::move(shared)), bytes_(std::max<std::size_t>(bytes, 1)) {
  const int sharing = shared_ ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
  void* address = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, sharing | MAP_POPULATE, shared_.get(), 0);
  if (address == MAP_FAILED) throw_errno("mapping " + format_bytes(bytes));
  data_ = static_cast<std::byte*>(address);
}

HostBuffer::~HostBuffer() { munmap(data_, bytes_); }

}  // namespace kassay
