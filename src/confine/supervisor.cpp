#include "confine/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <climits>
#include <optional>

namespace kassay {
namespace {

int as_int(std::uint64_t argument) { return static_cast<int>(argument); }

/// Goes by registers alone, which the caller cannot change while it waits.
bool aims_within(const seccomp_data& call, int group) {
  constexpr int ioprio_of_process = 1;
  const auto is_member = [group](int id) { return id == 0 || (id > 0 && getpgid(id) == group); };
  const int first = as_int(call.args[0]);
  switch (call.nr) {
    case SYS_setpriority: return first == PRIO_PROCESS && is_member(as_int(call.args[1]));
    case SYS_ioprio_set: return first == ioprio_of_process && is_member(as_int(call.args[1]));
    case SYS_kill: return first == -group || is_member(first);
    default: return is_member(first);
  }
}

/// Where a call's arguments are, in the form of `fchmodat` and `utimensat`.
struct Change {
  int base = AT_FDCWD;
  /// 0 if `base` is the file itself.
  std::uint64_t path_address = 0;
  /// Absent for a change of times.
  std::optional<std::uint64_t> mode;
  std::uint64_t times_address = 0;
  int flags = 0;
};

std::optional<Change> change_of(const seccomp_data& call) {
  const auto& argument = call.args;
  switch (call.nr) {
#ifdef SYS_chmod
    case SYS_chmod: return Change{AT_FDCWD, argument[0], argument[1]};
#endif
    case SYS_fchmod: return Change{as_int(argument[0]), 0, argument[1]};
    case SYS_fchmodat: return Change{as_int(argument[0]), argument[1], argument[2]};
    case SYS_utimensat:
      return Change{as_int(argument[0]), argument[1], std::nullopt, argument[2], as_int(argument[3])};
    default: return std::nullopt;
  }
}

/// The caller could swap a path after it was checked, so the keeper opens the file, checks what it has
/// opened, and makes the change itself. Returns 0 or an error number.
int apply(const Change& change, unsigned caller, const Confinement& confinement) {
  const Fd memory(open(fmt::format("/proc/{}/mem", caller).c_str(), O_RDONLY));
  const auto copy = [&](auto& into, std::size_t bytes, std::uint64_t address) {
    return address == 0 || pread(memory.get(), into.data(), bytes, static_cast<off_t>(address)) > 0;
  };
  std::array<char, PATH_MAX + 1> name{};
  std::array<timespec, 2> times = {{{0, UTIME_NOW}, {0, UTIME_NOW}}};
  if (!copy(name, PATH_MAX, change.path_address) || !copy(times, sizeof(times), change.times_address)) {
    return EFAULT;
  }

  fs::path path = change.base == AT_FDCWD ? fmt::format("/proc/{}/cwd", caller)
                                          : fmt::format("/proc/{}/fd/{}", caller, change.base);
  if (name[0] != '\0') path /= name.data();
  const bool follow = name[0] == '\0' || (change.flags & AT_SYMLINK_NOFOLLOW) == 0;
  const Fd file(open(path.c_str(), follow ? O_PATH : O_PATH | O_NOFOLLOW));
  if (!file) return errno;
  const std::string opened = fmt::format("/proc/self/fd/{}", file.get());
  std::error_code ignored;
  const fs::path real = fs::read_symlink(opened, ignored);
  const auto is_inside = [&](const fs::path& folder) { return is_within(real.parent_path(), folder); };
  if (!is_inside(confinement.scratch) && !is_inside(confinement.cache)) return EPERM;
  const int status = change.mode ? chmod(opened.c_str(), static_cast<mode_t>(*change.mode & ACCESSPERMS))
                                 : utimensat(AT_FDCWD, opened.c_str(), times.data(), 0);
  return status == 0 ? 0 : errno;
}

}  // namespace

void answer_call(const Fd& listener, const Confinement& confinement, int group) {
  seccomp_notif request{};
  // Fails if a signal has interrupted the caller, which then asks again.
  if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) return;
  seccomp_notif_resp response{.id = request.id};
  if (const auto change = change_of(request.data)) {
    response.error = -apply(*change, request.pid, confinement);
  } else if (aims_within(request.data, group)) {
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  } else {
    response.error = -EPERM;
  }
  ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

}  // namespace kassay
