#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "base/time.hpp"
#include "process/keeper.hpp"

namespace kassay {

/// The far ends of a new process's connections.
struct ChildEnds {
  Fd channel;
  Fd lifeline;
  Fd output;
};

/// Brings a kept process into being (see keeper.hpp). Returns the id of a child to reap, or 0.
using Starter = std::function<int(const ChildEnds&)>;

/// Runs `kassay-worker` with these arguments, and with these NAME=VALUE in place of the judge's own.
[[nodiscard]] Starter worker_program(std::vector<std::string> arguments,
                                     const std::vector<std::string>& variables = {});

/// Runs any other program.
[[nodiscard]] Starter other_program(std::vector<std::string> command);

/// Runs a tool to its end, with its standard output going to a file. Returns what went wrong, if anything.
[[nodiscard]] std::optional<std::string> run_to_file(
    std::vector<std::string> command, const fs::path& output,
    const std::optional<Confinement>& confinement = std::nullopt);

/// A kept process and all its descendants, which are gone when this object is.
class Process {
 public:
  enum class Event { message, ended, flooded, timed_out };

  static constexpr std::size_t max_output_bytes = 16 << 20;

  explicit Process(const Starter& start, const std::optional<Confinement>& confinement = std::nullopt);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Collects output meanwhile, and throws Interrupted on Ctrl-C.
  [[nodiscard]] Event wait_for_message(Seconds timeout) { return wait(channel_.get(), timeout); }
  [[nodiscard]] Event wait_for_end(Seconds timeout) { return wait(-1, timeout); }

  void freeze() const;
  void thaw() const;

  /// Starts the killing, which takes a GPU process a while, and does not wait for it.
  void dismiss() const;

  [[nodiscard]] int channel() const { return channel_.get(); }
  [[nodiscard]] bool succeeded() const { return end_ && end_->signal == 0 && end_->exit_code == 0; }
  [[nodiscard]] bool was_killed() const { return end_ && end_->signal != 0; }
  [[nodiscard]] bool exceeded_caps() const { return end_ && end_->excess; }

  /// Such as "was killed by SIGSEGV (Segmentation fault)".
  [[nodiscard]] std::string ending() const;

  /// Standard output and error together: a compiler's first words matter, and a crashed worker's last.
  [[nodiscard]] const std::string& first_output() const { return head_; }
  [[nodiscard]] const std::string& last_output() const { return tail_; }

 private:
  Event wait(int channel, Seconds timeout);
  bool read_output();
  void read_report();

  Caps caps_;
  Fd channel_;
  Fd lifeline_;
  Fd output_;
  int keeper_ = 0;  // 0 where the keeper is another process's child
  int pid_ = 0;
  std::optional<KeeperReport> end_;
  std::string head_;
  std::string tail_;
  std::size_t output_bytes_ = 0;
};

}  // namespace kassay
