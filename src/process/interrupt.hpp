// Ctrl-C as an exception, so that workers and temporary files are cleaned up on the way out. The signals stay
// blocked, and the kernel's set of pending signals is the only state.
#pragma once

#include <exception>
#include <optional>

namespace kassay {

class Interrupted : public std::exception {
 public:
  explicit Interrupted(int signal) : signal_(signal) {}

  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
  [[nodiscard]] int signal() const { return signal_; }

 private:
  int signal_;
};

/// Call before any thread starts.
void defer_interrupts();

[[nodiscard]] std::optional<int> pending_interrupt();
void throw_if_interrupted();

}  // namespace kassay
