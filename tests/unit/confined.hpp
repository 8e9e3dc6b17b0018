// Runs a test's own code as a confined process, under a real keeper.
#pragma once

#include <gtest/gtest.h>
#include <sys/prctl.h>

#include <cstring>
#include <functional>
#include <iostream>

#include "process/process.hpp"

/// For confined code, whose output becomes the test's failure.
#define DEMAND(condition) \
  if (!(condition))       \
  std::cerr << "line " << __LINE__ << ": " << #condition << ": " << std::strerror(errno) << '\n'

namespace kassay {

/// A system that this one can stand in for.
struct System {
  const char* name = "";
  int landlock_abi = 0;
  /// Matters where the tests run as root.
  bool as_nobody = false;
};

inline auto systems() {
  return testing::Values(System{"ThisKernel", 1000}, System{"WithoutRoot", 1000, true},
                         System{"OldestLandlock", 2, true});
}

class Confined : public testing::TestWithParam<System> {
 protected:
  void SetUp() override {
    Mechanisms& mechanisms = confinement.mechanisms = probe_mechanisms();
    if (const auto partial = check_mechanisms(mechanisms)) GTEST_SKIP() << partial->observed;
    mechanisms.landlock_abi = std::min(mechanisms.landlock_abi, GetParam().landlock_abi);
    confinement.caps = caps_for_this_machine();
    fs::create_directory(confinement.scratch = folder / "scratch");
    fs::create_directory(confinement.cache = folder / "cache");
  }

  /// The process's user owns the test's folder, so that only confinement stands in its way.
  Starter running(const std::function<void()>& code) const {
    constexpr uid_t nobody = 65534;
    const bool switch_user = GetParam().as_nobody && geteuid() == 0;
    if (switch_user) {
      EXPECT_EQ(chown(folder.c_str(), nobody, nobody), 0);
      for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        EXPECT_EQ(lchown(entry.path().c_str(), nobody, nobody), 0);
      }
    }
    return [=, this](const ChildEnds& ends) {
      if (const pid_t pid = fork(); pid != 0) return pid;
      dup2(ends.output.get(), STDERR_FILENO);
      dup2(ends.channel.get(), channel_descriptor);
      dup2(ends.lifeline.get(), lifeline_descriptor);
      closefrom(lifeline_descriptor + 1);
      DEMAND(chdir(folder.c_str()) == 0);
      DEMAND(!switch_user || (setgid(nobody) == 0 && setuid(nobody) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0));
      [&]() noexcept {  // an exception must not return to the test runner
        continue_in_kept_child(Fd(lifeline_descriptor), channel_descriptor);
        code();
      }();
      _exit(0);
    };
  }

  /// What the code printed, and how it ended unless that was well.
  std::string outcome(const std::function<void()>& code) const {
    Process process(running(code), confinement);
    (void)process.wait_for_end(patience);
    return process.first_output() + (process.succeeded() ? "" : process.ending());
  }

  static constexpr Seconds patience{60};
  const TemporaryFolder temporary{fs::temp_directory_path()};
  const fs::path folder = fs::canonical(temporary.path());
  Confinement confinement;
};

}  // namespace kassay
