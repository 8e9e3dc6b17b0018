#include "process/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "process/interrupt.hpp"

namespace kassay {
namespace {

constexpr std::size_t kept_head_bytes = 4000;
constexpr std::size_t kept_tail_bytes = 2000;
constexpr int interrupt_check_ms = 50;
/// A process inside a driver call may be unkillable for good; its keeper goes on waiting for it.
constexpr int dismissal_patience_ms = 20'000;

/// Above the numbers that a child's descriptors are moved to, so that no move overwrites another's source.
Fd raised(int descriptor) {
  const Fd low(descriptor);
  Fd high(fcntl(descriptor, F_DUPFD_CLOEXEC, lifeline_descriptor + 1));
  if (!high) throw_errno("duplicating a descriptor");
  return high;
}

void connect(Fd& near, Fd& far) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("making a socket");
  near = Fd(ends[0]);
  far = raised(ends[1]);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& own) {
  std::vector<std::string> variables = own;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry = *inherited;
    const auto replaces = [&](const std::string& one) {
      return entry.starts_with(one.substr(0, one.find('=') + 1));
    };
    if (std::ranges::none_of(own, replaces)) variables.emplace_back(entry);
  }
  return variables;
}

int spawn(std::vector<std::string> command, std::vector<std::string> variables, const ChildEnds& ends) {
  const std::vector<char*> arguments = pointers_to(command);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends.output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends.output.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends.channel.get(), channel_descriptor);
  posix_spawn_file_actions_adddup2(&actions, ends.lifeline.get(), lifeline_descriptor);
  posix_spawn_file_actions_addclosefrom_np(&actions, lifeline_descriptor + 1);
  pid_t pid = 0;
  const int status =
      posix_spawn(&pid, arguments[0], &actions, nullptr, arguments.data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  errno = status;
  if (status != 0) throw_errno("starting " + command[0]);
  return pid;
}

}  // namespace

Starter worker_program(std::vector<std::string> arguments, const std::vector<std::string>& variables) {
  arguments.insert(arguments.begin(), install_prefix() / "bin" / "kassay-worker");
  return [arguments, all = environment_with(variables)](const ChildEnds& ends) {
    return spawn(arguments, all, ends);
  };
}

Starter other_program(std::vector<std::string> command) {
  command.insert(command.begin(), "exec");
  return worker_program(std::move(command));
}

std::optional<std::string> run_to_file(std::vector<std::string> command, const fs::path& output,
                                       const std::optional<Confinement>& confinement) {
  // The script is fixed, and takes every word as an argument.
  command.insert(command.begin(), {"sh", "-c", R"(exec "$@" >"$0")", output});
  Process tool(other_program(std::move(command)), confinement);
  if (tool.wait_for_end(std::chrono::minutes(10)) == Process::Event::ended && tool.succeeded())
    return std::nullopt;
  return std::string(trim(tool.last_output()));
}

Process::Process(const Starter& start, const std::optional<Confinement>& confinement)
    : caps_(confinement ? confinement->caps : Caps{}) {
  ChildEnds ends;
  connect(channel_, ends.channel);
  connect(lifeline_, ends.lifeline);
  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw_errno("making a pipe");
  output_ = Fd(pipe[0]);
  ends.output = raised(pipe[1]);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  instruct_keeper(lifeline_, confinement);
  keeper_ = start(ends);
}

Process::~Process() {
  dismiss();
  pollfd closed{lifeline_.get(), POLLRDHUP, 0};
  if (poll(&closed, 1, dismissal_patience_ms) > 0 && keeper_ > 0) waitpid(keeper_, nullptr, 0);
}

void Process::dismiss() const { shutdown(lifeline_.get(), SHUT_WR); }

void Process::freeze() const {
  if (pid_ > 0 && !end_) kill(-pid_, SIGSTOP);
}

void Process::thaw() const {
  if (pid_ > 0 && !end_) kill(-pid_, SIGCONT);
}

std::string Process::ending() const {
  if (!end_) return "is still running";
  if (end_->excess) return describe(*end_->excess, caps_);
  if (end_->signal == 0) return fmt::format("exited with status {}", end_->exit_code);
  const char* abbreviation = sigabbrev_np(end_->signal);
  if (abbreviation == nullptr) return fmt::format("was killed by signal {}", end_->signal);
  return fmt::format("was killed by SIG{} ({})", abbreviation, sigdescr_np(end_->signal));
}

Process::Event Process::wait(int channel, Seconds timeout) {
  for (const Stopwatch watch;;) {
    throw_if_interrupted();
    std::array<pollfd, 3> watched = {
        {{channel, POLLIN, 0}, {output_.get(), POLLIN, 0}, {end_ ? -1 : lifeline_.get(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), end_ ? 0 : interrupt_check_ms) < 0) {
      if (errno == EINTR) continue;
      throw_errno("waiting for a process");
    }
    const bool printed = watched[1].revents != 0 && read_output();
    if (output_bytes_ > max_output_bytes) return Event::flooded;
    const bool had_ended = end_.has_value();  // and so has printed all that it will
    if (watched[2].revents != 0) read_report();
    if (watched[0].revents != 0) return Event::message;
    if (had_ended && !printed) return Event::ended;
    if (!end_ && watch.elapsed() > timeout) return Event::timed_out;
  }
}

bool Process::read_output() {
  std::array<char, 1 << 16> buffer;  // NOLINT(*-member-init): filled by read
  const ssize_t count = read(output_.get(), buffer.data(), buffer.size());
  if (count == 0) output_ = Fd();
  if (count <= 0) return false;
  const std::string_view text(buffer.data(), static_cast<std::size_t>(count));
  output_bytes_ += text.size();
  head_ += text.substr(0, kept_head_bytes - head_.size());
  tail_ += text;
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kept_tail_bytes));
  return true;
}

void Process::read_report() {
  KeeperReport report;
  if (recv(lifeline_.get(), &report, sizeof(report), 0) != sizeof(report)) {
    end_ = KeeperReport{.signal = SIGKILL};  // a keeper's death kills its child
  } else if (pid_ == 0) {
    pid_ = report.pid;
  } else {
    end_ = report;
  }
}

}  // namespace kassay
