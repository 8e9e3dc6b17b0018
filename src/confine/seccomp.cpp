#include "confine/seccomp.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>
#include <future>

#include "base/errors.hpp"
#include "confine/filter.hpp"

namespace kassay {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
#error "the seccomp filter knows the system calls of x86-64 and AArch64"
#endif

/// The rules were written against the calls of Linux 6.1. Later ones include new ways to change a file's
/// mode, and C libraries fall back to the old ones.
constexpr std::uint32_t first_unknown_call = 451;

constexpr Filter::Action refuse = Filter::fail(EPERM);
constexpr Filter::Action absent = Filter::fail(ENOSYS);

/// NVIDIA's driver does not start without a local socket to listen on. It also tries to connect to an MPS
/// daemon, and goes on if there is none. A datagram socket could send anywhere without connecting.
void forbid_network(Filter& filter, const Mechanisms& mechanisms) {
  constexpr std::uint32_t type_without_flags = 0xF;
  for (const std::uint32_t type : {SOCK_STREAM, SOCK_SEQPACKET}) {
    filter.add({SYS_socket, SYS_socketpair}, Filter::allow, {{0, AF_UNIX}, {1, type, type_without_flags}});
  }
  filter.add({SYS_socket, SYS_socketpair}, Filter::fail(EACCES));
  if (!mechanisms.scopes_sockets()) filter.add({SYS_connect}, Filter::fail(ENOENT));
}

/// Landlock guards a file's bytes and name, and none of its attributes.
void guard_attributes(Filter& filter, const Mechanisms& mechanisms) {
  const Filter::Action in_own_folders = mechanisms.supervision ? Filter::ask_keeper : Filter::pretend;
  filter.add({SYS_fchmod, SYS_fchmodat, SYS_utimensat}, in_own_folders);
  filter.add({SYS_fchown, SYS_fchownat}, refuse);
  filter.add(
      {SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr},
      Filter::fail(ENOTSUP));
  for (const auto request : {FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR, FS_IOC_SETVERSION, FS_IOC_ENABLE_VERITY}) {
    filter.add({SYS_ioctl}, refuse, {{1, static_cast<std::uint32_t>(request)}});
  }
  filter.add({SYS_fcntl}, refuse, {{1, F_SETLEASE}});  // would stall whoever opens the file next
#ifdef __x86_64__
  filter.add({SYS_chmod}, in_own_folders);
  filter.add({SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat}, refuse);
#endif

  if (mechanisms.guards_truncation()) return;
  filter.add({SYS_truncate}, refuse);
  filter.add({SYS_openat2}, absent);
  // Opening with O_TRUNC empties a file also where the access mode does not ask to write.
  for (const std::uint32_t mode : {O_RDONLY, O_ACCMODE}) {
    filter.add({SYS_openat}, refuse, {{2, mode | O_TRUNC, O_ACCMODE | O_TRUNC}});
#ifdef __x86_64__
    filter.add({SYS_open}, refuse, {{1, mode | O_TRUNC, O_ACCMODE | O_TRUNC}});
#endif
  }
}

/// The judge freezes a process group with SIGSTOP. So nothing may leave the group, and nothing may send
/// SIGCONT or have the kernel send it later.
void keep_freezable(Filter& filter) {
  filter.add({SYS_setsid, SYS_setpgid}, Filter::pretend);  // ninja gives up if these fail
  filter.add({SYS_kill, SYS_tkill, SYS_rt_sigqueueinfo}, refuse, {{1, SIGCONT}});
  filter.add({SYS_tgkill, SYS_rt_tgsigqueueinfo}, refuse, {{2, SIGCONT}});
  filter.add({SYS_prctl}, refuse, {{0, PR_SET_PDEATHSIG}, {1, SIGCONT}});
  filter.add({SYS_clone}, refuse, {{0, SIGCONT, CSIGNAL}});
  filter.add({SYS_fcntl}, refuse, {{1, F_SETSIG}});
  // These take their signal, target or work from memory, where a filter cannot look.
  filter.add({SYS_timer_create, SYS_clone3, SYS_pidfd_send_signal, SYS_io_uring_setup}, absent);
}

void guard_other_processes(Filter& filter, const Mechanisms& mechanisms) {
  filter.add({SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_pidfd_getfd,
              SYS_kcmp, SYS_perf_event_open},
             refuse);
  // Each names a process that is to get SIGIO.
  for (const std::uint32_t command : {F_SETOWN, F_SETOWN_EX}) filter.add({SYS_fcntl}, refuse, {{1, command}});
  for (const std::uint32_t request : {FIOSETOWN, SIOCSPGRP}) filter.add({SYS_ioctl}, refuse, {{1, request}});
  // Objects that other processes share by a key, and that outlive their maker.
  filter.add({SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
              SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink, SYS_add_key,
              SYS_request_key, SYS_keyctl},
             absent);

  if (!mechanisms.supervision) return;
  // A thread is pinned by its id, so only the keeper can tell an honest call from one aimed at the judge.
  const std::initializer_list<long> aimed = {
      SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr,
      SYS_prlimit64,         SYS_migrate_pages,      SYS_move_pages};
  filter.add(aimed, Filter::allow, {{0, 0}});
  filter.add(aimed, Filter::ask_keeper);
  filter.add({SYS_setpriority, SYS_ioprio_set}, Filter::ask_keeper);
  if (mechanisms.scopes_signals()) return;
  filter.add({SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo},
             Filter::ask_keeper);
}

/// A user namespace would give capabilities back, and a handle opens a file without its path.
void forbid_detours(Filter& filter) {
  filter.add({SYS_unshare, SYS_clone}, refuse, {{0, CLONE_NEWUSER, CLONE_NEWUSER}});
  filter.add({SYS_setns, SYS_open_by_handle_at, SYS_bpf, SYS_userfaultfd, SYS_fanotify_init}, refuse);
}

int install(const Filter& filter, Listener listener) {
  std::vector<sock_filter> code = filter.program();
  const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
  // Before Linux 5.16 a filter otherwise turns on speculation mitigations, which would slow candidates alone.
  unsigned long flags = SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  // The second flag does nothing here, but fails on kernels too old to let a supervised call go ahead.
  if (listener == Listener::wanted)
    flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

}  // namespace

bool can_filter(Listener listener) {
  // Both calls bind only the thread that makes them.
  const auto attempt = [listener] {
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return false;
    const int result = install(Filter(architecture, first_unknown_call), listener);
    if (listener == Listener::wanted && result >= 0) close(result);
    return result >= 0;
  };
  return std::async(std::launch::async, attempt).get();
}

Fd restrict_calls(const Mechanisms& mechanisms) {
  Filter filter(architecture, first_unknown_call);
  forbid_network(filter, mechanisms);
  guard_attributes(filter, mechanisms);
  keep_freezable(filter);  // its refusals come before the keeper is asked about a signal
  guard_other_processes(filter, mechanisms);
  forbid_detours(filter);
  const int result = install(filter, mechanisms.supervision ? Listener::wanted : Listener::none);
  if (result < 0) throw_errno("installing a seccomp filter");
  return mechanisms.supervision ? Fd(result) : Fd();
}

}  // namespace kassay
