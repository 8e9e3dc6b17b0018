#include "process/interrupt.hpp"

#include <array>
#include <csignal>

namespace kassay {
namespace {

constexpr std::array signals = {SIGINT, SIGTERM};

}  // namespace

void defer_interrupts() {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : signals) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

std::optional<int> pending_interrupt() {
  sigset_t pending;
  sigpending(&pending);
  for (const int signal : signals) {
    if (sigismember(&pending, signal) == 1) return signal;
  }
  return std::nullopt;
}

void throw_if_interrupted() {
  if (const auto signal = pending_interrupt()) throw Interrupted(*signal);
}

}  // namespace kassay
