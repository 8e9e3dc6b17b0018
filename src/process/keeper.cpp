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
#include "base/time.hpp"
#include "confine/supervisor.hpp"
#include "protocol/channel.hpp"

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

class Keeper {
 public:
  Keeper(pid_t child, Fd lifeline, std::optional<Confinement> confinement, Fd listener)
      : child_(child),
        lifeline_(std::move(lifeline)),
        confinement_(std::move(confinement)),
        listener_(std::move(listener)) {}

  [[noreturn]] void keep(const sigset_t& blocked) {
    const Fd signals(signalfd(-1, &blocked, 0));
    report({.pid = child_});
    std::array<pollfd, 3> watched = {
        {{lifeline_.get(), POLLIN, 0}, {signals.get(), POLLIN, 0}, {listener_.get(), POLLIN, 0}}};
    auto& [dismissal, signal, call] = watched;
    for (Stopwatch since_look; dismissal.revents == 0;) {
      const bool has_caps = confinement_ && !ended_;
      if (poll(watched.data(), watched.size(), has_caps ? static_cast<int>(look_period.count()) : -1) < 0)
        continue;
      if (signalfd_siginfo taken{}; signal.revents != 0 && read(signal.fd, &taken, sizeof(taken)) > 0) reap();
      if (!has_caps) {
        call.fd = -1;
        continue;
      }
      if ((call.revents & POLLIN) != 0) answer_call(listener_, *confinement_, child_);
      if ((call.revents & POLLHUP) != 0) call.fd = -1;
      if (since_look.elapsed() < look_period) continue;
      enforce(confinement_->caps);
      since_look = {};
    }
    kill_descendants(child_);
    _exit(0);
  }

 private:
  static constexpr std::chrono::milliseconds look_period{200};
  /// A frozen group cannot grow, and looking at it disturbs the arm that is being timed. But a child that has
  /// stopped itself looks the same, so only this many looks in a row are left out.
  static constexpr int max_skipped_looks = 9;

  void report(KeeperReport news) const { send(lifeline_.get(), &news, sizeof(news), MSG_NOSIGNAL); }

  void reap() {
    for (siginfo_t status{}; !ended_ && waitid(P_ALL, 0, &status, WEXITED | WNOHANG | WNOWAIT) == 0;) {
      if (status.si_pid == 0) return;
      if (status.si_pid != child_) {
        waitpid(status.si_pid, nullptr, 0);  // an orphan, which would count towards the cap
        continue;
      }
      // The child is left a zombie, so that its id names no other process while the judge may still signal
      // it.
      ended_ = true;
      kill(-child_, SIGKILL);  // or a fork could go on answering the judge, and never be frozen
      const bool exited = status.si_code == CLD_EXITED;
      report({child_, exited ? status.si_status : 0, exited ? 0 : status.si_status, excess_});
    }
  }

  void enforce(const Caps& caps) {
    siginfo_t status{};
    waitid(P_PID, static_cast<id_t>(child_), &status, WSTOPPED | WNOHANG | WNOWAIT);
    if (excess_ || (status.si_pid == child_ && skipped_looks_++ < max_skipped_looks)) return;
    skipped_looks_ = 0;
    excess_ = find_excess(caps, child_);
    if (excess_) kill(-child_, SIGKILL);
  }

  pid_t child_;
  Fd lifeline_;
  std::optional<Confinement> confinement_;
  Fd listener_;
  std::optional<Excess> excess_;
  int skipped_looks_ = 0;
  bool ended_ = false;
};

constexpr std::string_view unconfined = "-";

std::optional<Confinement> receive_instruction(const Fd& lifeline) {
  const auto packet = receive_packet(lifeline.get());
  if (!packet) throw HarnessError("the judge is gone");
  return packet->bytes == unconfined ? std::nullopt : std::optional(decode_confinement(packet->bytes));
}

void send_listener(const Fd& socket, const Fd& listener) {
  if (listener && !send_packet(socket.get(), "listener", std::array{listener.get()})) {
    throw_errno("handing the seccomp listener to the keeper");
  }
}

/// Empty if the child closes its end without sending one.
Fd receive_listener(const Fd& socket) {
  auto packet = receive_packet(socket.get());
  return packet ? std::move(packet->descriptors.at(0)) : Fd();
}

}  // namespace

void instruct_keeper(const Fd& lifeline, const std::optional<Confinement>& confinement) {
  if (!send_packet(lifeline.get(), confinement ? encode(*confinement) : std::string(unconfined))) {
    throw_errno("instructing a keeper");
  }
}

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

  const std::optional<Confinement> confinement = receive_instruction(lifeline);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) throw_errno("making a socket");
  const Fd from_child(ends[0]);
  Fd to_keeper(ends[1]);
  const pid_t keeper = getpid();
  const pid_t child = fork();
  if (child < 0) throw_errno("forking");
  setpgid(child, child);
  if (child > 0) {
    close(channel);
    to_keeper = Fd();
    Keeper(child, std::move(lifeline), confinement, receive_listener(from_child)).keep(blocked);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != keeper) _exit(1);
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  if (confinement) send_listener(to_keeper, enter(*confinement));
  sigemptyset(&blocked);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

}  // namespace kassay
