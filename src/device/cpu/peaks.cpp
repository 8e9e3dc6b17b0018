#include "device/cpu/peaks.hpp"

#include <algorithm>
#include <array>
#include <barrier>
#include <cstring>
#include <ctime>
#include <functional>
#include <thread>

#include "device/cpu/host.hpp"
#include "device/cpu/sensors.hpp"

namespace kassay {
namespace {

template <class Element, std::size_t Bytes>
struct Lanes {
  using Vector [[gnu::vector_size(Bytes)]] = Element;
};

template <class Value>
void keep(const Value& value) {
  asm volatile("" : : "m"(value) : "memory");
}

/// Returns the operations done. Twelve chains hide the latency of two units, and fit in sixteen registers.
template <class Element, std::size_t Bytes>
[[gnu::always_inline]] inline double multiply_and_add() {
  using Vector = Lanes<Element, Bytes>::Vector;
  constexpr int steps = 400'000;
  const volatile Element opaque = 0.5;
  const Vector half = Vector{} + opaque;
  std::array<Vector, 12> chains{};
  for (Vector& chain : chains) chain += opaque;
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (Vector& chain : chains) chain = chain * half + half;
  }
  Vector sum{};
#pragma GCC unroll 12
  for (const Vector& chain : chains) sum += chain;
  keep(sum);
  return 2.0 * steps * sizeof(chains) / sizeof(Element);
}

template <std::size_t Bytes>
[[gnu::always_inline]] inline void read_through(std::span<const std::byte> data) {
  using Vector = Lanes<std::uint64_t, Bytes>::Vector;
  std::array<Vector, 4> sums{};
  for (std::size_t offset = 0; offset + sizeof(sums) <= data.size(); offset += sizeof(sums)) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < sums.size(); ++i)
      sums[i] ^= reinterpret_cast<const Vector*>(&data[offset])[i];
  }
  keep(sums[0] ^ sums[1] ^ sums[2] ^ sums[3]);
}

struct Loops {
  double (*fp64)();
  double (*fp32)();
  void (*read)(std::span<const std::byte>);
};

// A function's target must be a literal, so no template can make these.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define KASSAY_LOOPS(Name, bytes, ...)                                                           \
  struct Name {                                                                                  \
    __VA_ARGS__ static double fp64() { return multiply_and_add<double, bytes>(); }               \
    __VA_ARGS__ static double fp32() { return multiply_and_add<float, bytes>(); }                \
    __VA_ARGS__ static void read(std::span<const std::byte> data) { read_through<bytes>(data); } \
    static constexpr Loops loops{fp64, fp32, read};                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

KASSAY_LOOPS(Narrow, 16, inline);
#ifdef __x86_64__
KASSAY_LOOPS(Avx2, 32, [[gnu::target("avx2,fma")]]);
KASSAY_LOOPS(Avx512, 64, [[gnu::target("avx512f")]]);
#endif

Loops widest_loops() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return Avx512::loops;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return Avx2::loops;
#endif
  return Narrow::loops;
}

class Team {
 public:
  [[nodiscard]] std::size_t size() const { return cores_.size(); }
  [[nodiscard]] bool was_disturbed() const { return was_disturbed_; }

  /// The best of several trials, in each of which every core does `work` once. That returns how much it did.
  double rate(const std::function<double(std::size_t member)>& work) {
    constexpr std::size_t trials = 7;
    std::vector<std::array<Share, trials>> shares(size());
    std::barrier start(static_cast<std::ptrdiff_t>(size()));
    const Stopwatch clock;
    const auto take_part = [&](std::size_t member) {
      Cores::pin_to(cores_[member]);
      for (Share& share : shares[member]) {
        start.arrive_and_wait();
        const Nanos busy = thread_time();
        share.start = clock.elapsed();
        share.done = work(member);
        share.end = clock.elapsed();
        share.busy = thread_time() - busy;
      }
    };
    std::vector<std::jthread> members;
    while (members.size() < size()) members.emplace_back(take_part, members.size());
    members.clear();

    double best = 0;
    bool had_the_cores = false;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      Share all{.start = Nanos::max()};
      for (const auto& own : shares) {
        const Share& share = own[trial];
        all = {std::min(all.start, share.start), std::max(all.end, share.end), std::max(all.busy, share.busy),
               all.done + share.done};
      }
      best = std::max(best, all.done / Seconds(all.end - all.start).count());
      had_the_cores |= all.busy > 0.9 * (all.end - all.start);
    }
    was_disturbed_ |= !had_the_cores;
    return best;
  }

 private:
  struct Share {
    Nanos start{};
    Nanos end{};
    Nanos busy{};
    double done = 0;
  };

  std::vector<int> cores_ = Cores().all();
  bool was_disturbed_ = false;
};

/// The better of reading and of copying, with `part` bytes for each core.
Bandwidth bandwidth_at(Team& team, std::size_t part) {
  constexpr std::size_t least_bytes = std::size_t{48} << 20U;  // so that starting a trial counts for little
  const std::size_t passes = (least_bytes + part - 1) / part * (part <= (1U << 20U) ? 4 : 1);
  const HostBuffer buffer(Fd(), part * team.size());
  const Loops loops = widest_loops();
  const auto rate_of = [&](const auto& pass) {
    return team.rate([&](std::size_t member) {
      for (std::size_t i = 0; i < passes; ++i) pass(std::span(buffer.data() + member * part, part));
      return static_cast<double>(passes * part);
    });
  };
  const auto copy = [](std::span<std::byte> data) {
    keep(std::memcpy(data.data(), &data[data.size() / 2], data.size() / 2));
  };
  return {part * team.size(), std::max(rate_of(loops.read), rate_of(copy))};
}

Nanos empty_call() {
  Nanos least = Nanos::max();
  for (int i = 0; i < 100; ++i) {
    Nanos total{};
    for (int call = 0; call < 16; ++call) total += Stopwatch().elapsed();  // the clock may step coarsely
    least = std::min(least, total / 16);
  }
  return least;
}

}  // namespace

Ceilings measure_host_ceilings(const DeviceInfo& host) {
  Team team;
  const Loops loops = widest_loops();
  Ceilings ceilings{.launch_floor = empty_call()};
  ceilings.arithmetic = {{Precision::fp64, team.rate([&](std::size_t /*member*/) { return loops.fp64(); })},
                         {Precision::fp32, team.rate([&](std::size_t /*member*/) { return loops.fp32(); })}};
  // A large machine has several last-level caches, of up to some 12 MiB for each core.
  const std::size_t beyond_caches = std::max(8 * host.cache_bytes / team.size(), std::size_t{48} << 20U);
  const std::size_t largest = std::min(beyond_caches, available_host_bytes() / 4 / team.size()) / 4096 * 4096;
  for (std::size_t part = 16 << 10; 2 * part < largest; part *= 4)
    ceilings.bandwidths.push_back(bandwidth_at(team, part));
  ceilings.bandwidths.push_back(bandwidth_at(team, largest));
  ceilings.were_disturbed = team.was_disturbed();
  return ceilings;
}

}  // namespace kassay
