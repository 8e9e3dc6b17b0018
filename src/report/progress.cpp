#include "report/progress.hpp"

#include <unistd.h>

#include <iostream>

#include "base/text.hpp"

namespace kassay {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (on_terminal_) std::cerr << erase_line;
}

void ProgressLine::show(const std::string& text) {
  const std::string step = text.substr(0, text.find(':'));
  if (step == step_ && since_shown_.elapsed() < Seconds(on_terminal_ ? 0.1 : 5)) return;
  step_ = step;
  since_shown_ = {};
  std::cerr << (on_terminal_ ? erase_line + printable(text) : printable(text) + '\n');
}

}  // namespace kassay
