// What the judge asks of a worker, and the one reply that each request gets.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "device/device_id.hpp"
#include "device/operations.hpp"
#include "device/turn.hpp"
#include "problem/case.hpp"

namespace kassay {

/// Starts the device. No arm is loaded yet, so the reply can be believed, and a failure is the harness's.
struct Open {
  DeviceId device;
};

/// `arm` is a library's path for a native worker, and a JSON description for a Python one.
struct Load {
  std::string arm;
};

/// Comes with the descriptor of the shared buffer.
struct Bind {
  Case sizes;
  std::size_t slots = 0;
  std::size_t sweep_bytes = 0;
};

struct Unbind {};

/// Records each of the first slots' calls as a CUDA graph.
struct Capture {
  std::size_t slots = 0;
};

/// Asks a Python problem for one of its cases, perhaps with other sizes or another kind of input.
struct Describe {
  std::size_t index = 0;
  std::vector<Axis> axes;
  std::optional<Variation> variation;
};

/// Asks a Python problem for inputs, one seed for each slot.
struct Fill {
  std::vector<std::uint64_t> seeds;
  /// What takes the place of its random tensors.
  Spread spread;
};

/// Asks a task for its score of the results in the first slot.
struct Score {};

/// Asks a problem in a foreign format what only that format knows; src/judge/foreign.hpp has the questions.
/// To a Python arm it names a folder, for copies of the code that was generated for it.
struct Inquire {
  std::string question;
};

using Request = std::variant<Open, Load, Bind, Unbind, Capture, Describe, Fill, Score, Inquire, TurnPlan>;

enum class FailureKind { exception, malformed_result, device_fault, out_of_memory, harness };
constexpr auto names_of(FailureKind /*tag*/) {
  return names("exception", "malformed_result", "device_fault", "out_of_memory", "harness");
}

struct Failure {
  FailureKind kind = FailureKind::exception;
  std::string message;
};

struct Reply {
  std::optional<Failure> failure;
  TimerSupport timers;
  /// Absent past the last case.
  std::optional<Case> described;
  TurnReading reading;
  /// What a Python problem declares, as TOML in the reply to Load, and as JSON in that to Inquire.
  std::string declarations;
  /// Absent unless it is finite.
  std::optional<double> score;
};

[[nodiscard]] std::string encode(const Request& request);
[[nodiscard]] std::string encode(const Reply& reply);
[[nodiscard]] Request decode_request(std::string_view bytes);

/// A candidate can write these bytes. Absent unless they are a well-formed reply with plausible figures.
[[nodiscard]] std::optional<Reply> decode_reply(std::string_view bytes);

}  // namespace kassay
