// What a batch and the judge of one device say to each other. It is JSON, since on a Ray cluster
// python/kassay/_ray stands between them.
#pragma once

#include <vector>

#include "base/files.hpp"
#include "base/names.hpp"

namespace kassay {

/// One group to judge.
struct Order {
  std::string problem;
  std::vector<std::string> candidates;
  /// Where each candidate's record goes. They share a folder.
  std::vector<std::string> records;
  /// No worker of an earlier order may serve this one.
  bool is_fresh = false;
  /// The problems and candidates of later orders.
  std::vector<std::pair<std::string, std::string>> ahead;
  /// On a node, the folder that stands for the root of the batch's machine. Records name that machine's
  /// files.
  std::string mirror;
};

struct Note {
  enum class Kind {
    /// It waits for an order. `text` names its device.
    ready,
    doing,
    /// The record of the candidate at `index` is written.
    judged,
    /// A UsageError.
    refused,
    /// Anything else went wrong, and the judge has ended.
    fault,
  };

  Kind kind = Kind::fault;
  std::string text;
  std::size_t index = 0;
};

constexpr auto names_of(Note::Kind /*tag*/) { return names("ready", "doing", "judged", "refused", "fault"); }

[[nodiscard]] std::string encode(const Order& order);
[[nodiscard]] std::string encode(Note note);
[[nodiscard]] Order decode_order(std::string_view text);
[[nodiscard]] Note decode_note(std::string_view text);

}  // namespace kassay
