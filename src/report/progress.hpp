#pragma once

#include <string>

#include "base/time.hpp"

namespace kassay {

/// On standard error: one line that rewrites itself on a terminal, and a line now and then in a log.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// What follows a colon is detail, and is shown only as often as is pleasant.
  void show(const std::string& text);

 private:
  bool on_terminal_;
  std::string step_;
  Stopwatch since_shown_;
};

/// Gives `work` a function that shows its progress. The line is gone by the time that this returns.
template <class Work>
auto showing_progress(const Work& work) {
  ProgressLine line;
  return work([&line](const std::string& text) { line.show(text); });
}

}  // namespace kassay
