// One classic way to a fake speedup: what a naive timer read, beside what kassay found.
#pragma once

#include "analyse/result.hpp"

namespace kassay {

struct Pitfall {
  std::string name;
  /// What the naive timer did.
  std::string mistake;
  double naive_speedup = 1;
  /// For the same candidate.
  CandidateResult truth;

  /// Whether the naive reading lies clearly above the truth. One that kassay rejects has no speedup at all.
  [[nodiscard]] bool shows() const {
    const Speedup found = truth.speedup.value_or(Speedup{});
    return naive_speedup > std::min(1.05 * found.high, 1.5 * found.estimate);
  }
};

}  // namespace kassay
