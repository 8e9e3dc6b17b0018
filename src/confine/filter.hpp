// Assembles a seccomp program from rules. The first rule that fits a call decides it.
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace kassay {

class Filter {
 public:
  using Action = std::uint32_t;
  static constexpr Action allow = SECCOMP_RET_ALLOW;
  static constexpr Action ask_keeper = SECCOMP_RET_USER_NOTIF;
  /// The call does nothing, and returns 0.
  static constexpr Action pretend = SECCOMP_RET_ERRNO;
  static constexpr Action fail(int error) { return SECCOMP_RET_ERRNO | static_cast<Action>(error); }

  /// Looks at the low 32 bits alone, as the kernel does for an `int`.
  struct Argument {
    unsigned index = 0;
    std::uint32_t equals = 0;
    std::uint32_t mask = ~0U;
  };

  /// Calls of another architecture, and from `first_unknown` on, do not exist for the process.
  Filter(std::uint32_t architecture, std::uint32_t first_unknown);

  void add(std::initializer_list<long> calls, Action action, std::initializer_list<Argument> conditions = {});

  /// Allows all that no rule fits.
  [[nodiscard]] std::vector<sock_filter> program() const;

 private:
  std::vector<sock_filter> code_;
};

}  // namespace kassay
