#include <fcntl.h>
#include <malloc.h>

#include <sys/mman.h>

#include <fstream>

#include "base/errors.hpp"
#include "device/cpu/cpu.hpp"
#include "device/cpu/host.hpp"
#include "device/cpu/sensors.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace kassay {
namespace {

constexpr std::size_t line_bytes = 64;

/// Reads every cache line, and rewrites `written_share` of them.
void sweep(volatile std::byte* data, std::size_t bytes, double written_share = 0) {
  constexpr std::size_t period = 256 * line_bytes;
  const auto written = static_cast<std::size_t>(written_share * period);
  for (std::size_t offset = 0; offset < bytes; offset += line_bytes) {
    const std::byte value = data[offset];
    if (offset % period < written) data[offset] = value;
  }
}

#ifdef __x86_64__
bool can_flush_lines() {
  unsigned features = 0;
  unsigned unused = 0;
  return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
         (features & bit_CLFLUSHOPT) != 0;
}

/// A sweep reaches one core's caches; this reaches lines that the judge left in another's.
__attribute__((target("clflushopt"))) void flush_lines(std::byte* data, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += line_bytes) _mm_clflushopt(data + offset);
  _mm_mfence();
}
#else
bool can_flush_lines() { return false; }
void flush_lines(std::byte* /*data*/, std::size_t /*bytes*/) {}
#endif

/// Returns the resident size from which the peak now counts.
std::optional<std::size_t> restart_peak() {
  malloc_trim(0);
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) return std::nullopt;
  return proc_bytes("/proc/self/status", "VmRSS");
}

/// While it lives, malloc fills each block with ones. A block might otherwise hold zeros or an earlier
/// result, and an element that an arm leaves unwritten would be right by chance.
class AllocationPoison {
 public:
  /// glibc fills with the complement of the value's low byte, unless the whole value is zero.
  explicit AllocationPoison(Memory memory)
      : is_on_(memory == Memory::poison && mallopt(M_PERTURB, 0x100) == 1) {}
  AllocationPoison(const AllocationPoison&) = delete;
  AllocationPoison& operator=(const AllocationPoison&) = delete;
  ~AllocationPoison() {
    if (is_on_) mallopt(M_PERTURB, 0);
  }

 private:
  bool is_on_;
};

class CpuRunner : public Runner {
 public:
  std::unique_ptr<Buffer> map(const Fd& shared, std::size_t bytes) override {
    return std::make_unique<HostBuffer>(Fd(fcntl(shared.get(), F_DUPFD_CLOEXEC, 0)), bytes);
  }

  void fence(std::byte* pages, std::size_t bytes) override {
    if (mprotect(pages, bytes, PROT_NONE) != 0) throw_errno("making a guard page");
  }

  TurnReading run(Arm& arm, const Workspace& workspace, const TurnPlan& plan) override {
    const Stopwatch whole;
    const AllocationPoison poison(plan.memory);
    cores_.move_to_last();
    const auto resident = plan.memory == Memory::weigh ? restart_peak() : std::nullopt;
    TurnReading reading{.times = std::vector<Nanos>(plan.calls)};
    for (std::size_t first = 0; first < plan.calls; first += plan.group_size()) {
      const std::size_t end = first + plan.group_size();
      for (std::size_t slot = first; slot < end; ++slot) arm.stage(slot);
      prepare_cache(workspace, first, plan);
      for (std::size_t slot = first; slot < end; ++slot) {
        const Stopwatch watch;
        arm.call(slot, nullptr);
        reading.times[slot] = watch.elapsed();
      }
      for (std::size_t slot = first; slot < end; ++slot) arm.collect(slot);
    }
    if (const auto peak = resident ? proc_bytes("/proc/self/status", "VmHWM") : std::nullopt) {
      reading.peak_bytes = *peak - std::min(*peak, *resident);
    }
    if (plan.cache != CacheState::untouched) reading.clock_mhz = core_clock_mhz();
    if (plan.memory != Memory::keep) arm.release_memory();
    if (plan.cache == CacheState::untouched)
      std::ranges::fill(reading.times, whole.elapsed() / static_cast<double>(plan.calls));
    return reading;
  }

 private:
  void prepare_cache(const Workspace& workspace, std::size_t first, const TurnPlan& plan) const {
    const Layout& layout = workspace.layout;
    if (plan.cache == CacheState::untouched || !layout.fences.empty()) return;
    if (plan.cache == CacheState::hot) return sweep(workspace.slot(first), layout.slot_bytes, 1);
    if (can_flush_) flush_lines(workspace.slot(first), plan.group_size() * layout.slot_bytes);
    sweep(workspace.sweep(), layout.sweep_bytes,
          plan.cache == CacheState::rotating ? layout.written_share : 0);
  }

  Cores cores_;
  bool can_flush_ = can_flush_lines();
};

}  // namespace

std::unique_ptr<Runner> open_cpu_runner() { return std::make_unique<CpuRunner>(); }

}  // namespace kassay
