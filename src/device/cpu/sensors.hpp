// The cores that arms run on, how fast they run, and whether others want them.
#pragma once

#include <sched.h>

#include <vector>

#include "base/time.hpp"

namespace kassay {

/// The cores that this thread could use when the object was made.
class Cores {
 public:
  Cores();

  /// In rising order.
  [[nodiscard]] const std::vector<int>& all() const { return all_; }

  /// Keeps the calling thread on one core.
  static void pin_to(int core);
  void unpin() const;

  /// Cores differ in speed, so every arm starts its turn on the same one. Its threads may still use them all.
  void move_to_last() const {
    pin_to(all_.back());
    unpin();
  }

 private:
  cpu_set_t set_{};
  std::vector<int> all_;
};

/// How long this thread has had a core.
[[nodiscard]] Nanos thread_time();

/// This core's effective clock, from a chain of additions that take one cycle each.
[[nodiscard]] double core_clock_mhz();

/// Offers this thread's core and the arms' to whoever else wants them, and returns whether anyone did.
[[nodiscard]] bool cores_are_wanted();

}  // namespace kassay
