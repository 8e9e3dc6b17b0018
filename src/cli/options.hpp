#pragma once

#include <optional>

#include "batch/batch.hpp"
#include "judge/contest.hpp"
#include "report/exports.hpp"

namespace kassay {

enum class Command { compare, check, task, gate, batch, confirm, verify, report, doctor, pitfalls };

constexpr auto names_of(Command /*tag*/) {
  return names("compare", "check", "task", "gate", "batch", "confirm", "verify", "report", "doctor",
               "pitfalls");
}

struct Invocation {
  Command command = Command::compare;
  std::vector<std::string> words;
  /// Its `record` is --out, for every command.
  Job job;
  /// A gate's two files.
  std::string base;
  std::string head;
  /// The record that is read.
  fs::path stored;
  /// Which of its candidates to confirm; empty for all.
  std::vector<std::string> chosen;
  Format format = Format::html;
  bool json = false;
  BatchOptions batch;
};

/// The first word is the program. Absent if help or the version was asked for, and printed. Throws a
/// UsageError.
[[nodiscard]] std::optional<Invocation> parse_command_line(const std::vector<std::string>& words);

}  // namespace kassay
