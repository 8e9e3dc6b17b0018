#include "process/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <sstream>
#include <thread>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace kassay {
namespace {

void kill_own_children() {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    pid_t pid = 0;
    if (!(std::istringstream(entry.path().filename().string()) >> pid)) continue;
    const std::string stat = read_file(entry.path() / "stat").value_or("");
    // "pid (name) state parent ...", where the name may hold anything.
    std::istringstream fields(stat.substr(stat.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    if (fields >> state >> parent && parent == getpid()) {
      if (getpgid(pid) == pid) kill(-pid, SIGKILL);
      kill(pid, SIGKILL);
    }
  }
}

void kill_descendants(pid_t child) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  // Each death hands the next generation to this process.
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped > 0) continue;
    kill_own_children();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

[[noreturn]] void keep(pid_t child, const Fd& lifeline, const sigset_t& blocked) {
  const auto report = [&](KeeperReport news) { send(lifeline.get(), &news, sizeof(news), MSG_NOSIGNAL); };
  const Fd signals(signalfd(-1, &blocked, 0));
  report({.pid = child});
  std::array<pollfd, 2> watched = {{{lifeline.get(), POLLIN, 0}, {signals.get(), POLLIN, 0}}};
  for (bool ended = false; watched[0].revents == 0;) {
    if (poll(watched.data(), watched.size(), -1) < 0 || watched[1].revents == 0) continue;
    signalfd_siginfo signal{};
    if (read(signals.get(), &signal, sizeof(signal)) < 0) break;
    // The child is left a zombie, so that its id names no other process while the judge may still signal it.
    siginfo_t status{};
    if (ended || waitid(P_PID, static_cast<id_t>(child), &status, WEXITED | WNOHANG | WNOWAIT) != 0) continue;
    ended = status.si_pid == child;
    const bool exited = status.si_code == CLD_EXITED;
    if (ended) report({child, exited ? status.si_status : 0, exited ? 0 : status.si_status});
  }
  kill_descendants(child);
  _exit(0);
}

}  // namespace

void continue_in_kept_child(Fd lifeline, int channel) {
  setsid();  // out of reach of the terminal's Ctrl-C, and of a kill aimed at the judge's group
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  struct sigaction on_child {};
  on_child.sa_handler = SIG_DFL;
  on_child.sa_flags = SA_NOCLDSTOP;  // the judge freezes workers at every turn
  sigaction(SIGCHLD, &on_child, nullptr);
  sigset_t blocked;
  sigfillset(&blocked);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);

  const pid_t keeper = getpid();
  const pid_t child = fork();
  if (child < 0) throw_errno("forking");
  setpgid(child, child);
  if (child > 0) {
    close(channel);
    keep(child, lifeline, blocked);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != keeper) _exit(1);
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  sigemptyset(&blocked);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

}  // namespace kassay
