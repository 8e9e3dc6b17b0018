#include "device/cpu/sensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>

namespace kassay {

Cores::Cores() {
  sched_getaffinity(0, sizeof(set_), &set_);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set_) != 0) all_.push_back(core);
  }
  if (all_.empty()) all_.push_back(sched_getcpu());  // the machine has more than a set can hold
}

void Cores::pin_to(int core) {
  cpu_set_t one{};
  CPU_SET(core, &one);
  sched_setaffinity(0, sizeof(one), &one);
}

void Cores::unpin() const { sched_setaffinity(0, sizeof(set_), &set_); }

Nanos thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

double core_clock_mhz() {
  constexpr int cycles = 1 << 15;
  Micros least = Micros::max();
  for (int trial = 0; trial < 2; ++trial) {  // an interrupt seldom strikes both
    std::uint64_t sum = 0;
    std::uint64_t step = 1;
    asm volatile("" : "+r"(step));  // some cores add a constant in no time
    const Stopwatch watch;
#pragma GCC unroll 64
    for (int cycle = 0; cycle < cycles; ++cycle) {
      sum += step;
      asm volatile("" : "+r"(sum));
    }
    least = std::min<Micros>(least, watch.elapsed());
  }
  return std::round(cycles / std::max(least.count(), 1e-3));
}

bool cores_are_wanted() {
  // Longer than a worker needs to freeze, and shorter than the scheduler's shortest slice.
  constexpr Micros notable{600};
  const Cores cores;
  bool are_wanted = false;
  for (const int core : {cores.all().back(), sched_getcpu()}) {
    const Stopwatch watch;
    Cores::pin_to(core);
    for (int offer = 0; offer < 8 && watch.elapsed() < notable; ++offer) sched_yield();
    are_wanted |= watch.elapsed() >= notable;
  }
  cores.unpin();
  return are_wanted;
}

}  // namespace kassay
