// Times as a quick script would: one set of buffers and inputs, the host's clock, a mean, and no check.
#pragma once

#include "judge/table.hpp"

namespace kassay {

class NaiveTimer {
 public:
  /// Loads the job's arms, of which none has been called yet.
  NaiveTimer(const Job& job, const Progress& progress);

  /// The mean of these calls of the arm with this file's name.
  [[nodiscard]] Nanos mean(std::string_view arm, std::size_t calls) const;
  /// The same, after as many calls that do not count.
  [[nodiscard]] Nanos warm_mean(std::string_view arm, std::size_t calls) const;

  /// In place of random inputs.
  void use_zeros();

 private:
  Contest contest_;
  std::optional<Table> table_;
};

}  // namespace kassay
