// What the host and kernels.cu agree on.
#pragma once

#include <cstdint>

#include "device/operations.hpp"
#include "device/turn.hpp"

namespace kassay {

constexpr unsigned block_threads = 256;
constexpr std::size_t strips_per_launch = 32;

// NOLINTBEGIN(*-avoid-c-arrays): std::array's members are host functions.
struct Seeds {
  std::uint64_t of_call[max_calls_per_turn];
};

struct Strips {
  Strip each[strips_per_launch];
};
// NOLINTEND(*-avoid-c-arrays)

/// In host memory that the GPU can reach.
struct GateState {
  /// The number of the last gate that the host has opened.
  std::uint32_t opened;
  std::uint32_t expired;
};

}  // namespace kassay
