// Where a case's tensors lie in the shared buffer. The judge and its workers each work this out:
//
//   slot 0: guard | tensor | guard | tensor | guard      slot 1: ...      then the memory that evictions
//   sweep
#pragma once

#include <cstddef>
#include <vector>

#include "problem/case.hpp"

namespace kassay {

[[nodiscard]] constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

struct Layout {
  static constexpr std::size_t alignment = 1024;
  /// What an arm is promised. It may read on to the next such boundary, so a fence begins only there.
  static constexpr std::size_t promised_alignment = 256;
  /// The largest page of any CPU that Linux is commonly set up with.
  static constexpr std::size_t fence_bytes = 64 << 10;

  Layout() = default;
  Layout(const Case& sizes, std::size_t slot_count, std::size_t sweep_size);

  [[nodiscard]] std::size_t sweep_offset() const { return slots * slot_bytes; }
  [[nodiscard]] std::size_t total_bytes() const { return sweep_offset() + sweep_bytes; }

  /// Of each tensor, within a slot.
  std::vector<std::size_t> offsets;
  /// Where the worker makes `fence_bytes` fault, within a slot.
  std::vector<std::size_t> fences;
  std::size_t slot_bytes = 0;
  std::size_t slots = 0;
  std::size_t sweep_bytes = 0;
  /// The part of a slot that a call writes, from 0 to 1.
  double written_share = 0;
};

/// The shared buffer as one process has mapped it.
struct Workspace {
  std::byte* base = nullptr;
  Layout layout;

  [[nodiscard]] std::byte* slot(std::size_t index) const { return base + index * layout.slot_bytes; }
  [[nodiscard]] std::byte* tensor(std::size_t slot_index, std::size_t index) const {
    return slot(slot_index) + layout.offsets.at(index);
  }
  [[nodiscard]] std::byte* sweep() const { return base + layout.sweep_offset(); }
};

}  // namespace kassay
