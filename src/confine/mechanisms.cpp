#include "confine/mechanisms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "confine/landlock.hpp"
#include "confine/seccomp.hpp"

namespace kassay {

Mechanisms probe_mechanisms() {
  return {.landlock_abi = landlock_abi(),
          .seccomp = can_filter(Listener::none),
          .supervision = can_filter(Listener::wanted)};
}

std::optional<Finding> check_mechanisms(const Mechanisms& mechanisms) {
  std::vector<std::string_view> lacking;
  std::vector<std::string_view> open;
  if (!mechanisms.guards_files()) {
    lacking.emplace_back("Landlock of ABI 2 or later");
    open.insert(open.end(), {"write any file of this user", "read records and other arms' caches",
                             "reach other processes' memory and descriptors"});
  }
  if (!mechanisms.seccomp) {
    lacking.emplace_back("seccomp");
    open.insert(open.end(), {"use the network", "change files' modes and times", "keep running off its turn",
                             "start processes that its caps do not count"});
    if (!mechanisms.scopes_sockets()) open.emplace_back("connect to local services");
    if (mechanisms.guards_files() && !mechanisms.guards_truncation()) open.emplace_back("truncate files");
  }
  if (!mechanisms.supervision) {
    if (mechanisms.seccomp) lacking.emplace_back("seccomp's user notification");
    open.emplace_back("change other processes' priority, cores and limits");
    if (!mechanisms.scopes_signals()) open.emplace_back("signal other processes");
  }
  if (open.empty()) return std::nullopt;
  return Finding{"confinement.partial", Severity::warning,
                 fmt::format("this system lacks {}, so a candidate can: {}", fmt::join(lacking, " and "),
                             fmt::join(open, "; ")),
                 "judge untrusted code on Linux 5.19 or later with Landlock enabled, and in a container only "
                 "if that allows Landlock and seccomp"};
}

}  // namespace kassay
