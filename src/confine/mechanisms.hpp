// What the running Linux kernel offers for confinement, and what goes unenforced for lack of the rest.
#pragma once

#include <optional>

#include "base/finding.hpp"

namespace kassay {

struct Mechanisms {
  /// 0 without Landlock.
  int landlock_abi = 0;
  bool seccomp = false;
  /// Whether a seccomp filter can hand a system call to the keeper.
  bool supervision = false;

  /// ABI 1 refuses every rename between folders, which is how Triton fills its cache.
  [[nodiscard]] bool guards_files() const { return landlock_abi >= 2; }
  [[nodiscard]] bool guards_truncation() const { return landlock_abi >= 3; }
  [[nodiscard]] bool scopes_signals() const { return landlock_abi >= 6; }
  /// Those with a path; abstract ones came with the signals.
  [[nodiscard]] bool scopes_sockets() const { return landlock_abi >= 9; }
};

[[nodiscard]] Mechanisms probe_mechanisms();

/// `confinement.partial`, unless these mechanisms enforce everything.
[[nodiscard]] std::optional<Finding> check_mechanisms(const Mechanisms& mechanisms);

}  // namespace kassay
