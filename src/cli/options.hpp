#pragma once

#include <optional>

#include "judge/contest.hpp"

namespace kassay {

struct Invocation {
  Job job;

  bool json = false;
};

/// Absent if help or the version was asked for, and printed. Throws a UsageError.
[[nodiscard]] std::optional<Invocation> parse_command_line(int argc, const char* const* argv);

}  // namespace kassay
