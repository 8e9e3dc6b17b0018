// A turn is a few calls of one arm. The same plan serves every mode, device and worker language.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/time.hpp"

namespace kassay {

/// Also bounds what a gate has to hold: a stream's queue takes about a thousand launches.
constexpr std::size_t max_calls_per_turn = 128;

/// `untouched` is for the batches that the judge times itself: the calls run back to back, the worker
/// prepares nothing, and its readings share out the whole turn.
enum class CacheState { cold, hot, rotating, untouched };
constexpr auto names_of(CacheState /*tag*/) { return names("cold", "hot", "rotating", "untouched"); }

enum class Launch { plain, graph };
constexpr auto names_of(Launch /*tag*/) { return names("plain", "graph"); }

/// `host` runs from the call until the device is idle. It gives the call time, and is the CPU's only timer.
enum class Timer { cupti, events, host };
constexpr auto names_of(Timer /*tag*/) { return names("cupti", "events", "host"); }

/// What becomes of an arm's own memory after a turn. `weigh` reports its peak, and releases it too. With
/// `poison`, what the arm allocates on the CPU starts as NaN, and is released afterwards.
enum class Memory { keep, release, weigh, poison };
constexpr auto names_of(Memory /*tag*/) { return names("keep", "release", "weigh", "poison"); }

/// Call i uses slot i of the shared buffer.
struct TurnPlan {
  std::size_t calls = 1;
  CacheState cache = CacheState::hot;
  Timer timer = Timer::host;
  Launch launch = Launch::plain;
  /// How long a gate may hold the stream while the host enqueues; absent for an ungated turn.
  std::optional<Nanos> gate_bound;
  Memory memory = Memory::keep;
  /// The worker repeats the whole turn, on the same inputs, until this has passed.
  Nanos hold{};

  /// How many calls run back to back after one preparation of the cache.
  [[nodiscard]] std::size_t group_size() const {
    return cache == CacheState::rotating || cache == CacheState::untouched ? calls : 1;
  }
};

struct TurnReading {
  /// One for each call.
  std::vector<Nanos> times;
  /// Gates that gave up before the host had finished: it synchronised, or was slow.
  std::size_t expired_gates = 0;
  std::optional<std::size_t> peak_bytes;
  /// The most kernels, copies and memsets in one call; only CUPTI can tell.
  std::optional<std::size_t> activities;
  /// The effective clock just after the last call.
  std::optional<double> clock_mhz;
};

struct TimerSupport {
  /// Why CUPTI is not to be had; absent if it is, and on the CPU.
  std::optional<std::string> no_cupti;
  /// What events read around nothing.
  std::optional<Nanos> event_floor;
};

}  // namespace kassay
