#pragma once

#include <memory>
#include <vector>

#include "judge/arena.hpp"

namespace kassay {

/// The problem's own code that sees each call's inputs and results before the judge does. It blanks what does
/// not count, and may reject a result. Most problems have none, and then nothing here does anything.
class Referee {
 public:
  /// They run in this order.
  void add(std::unique_ptr<Worker> worker) { workers_.push_back(std::move(worker)); }
  [[nodiscard]] bool is_absent() const { return workers_.empty(); }

  void bind(const Arena& arena);
  void unbind();

  /// Throws an ArmFailure for the arm whose results are in the arena's first slots.
  void review(const Arena& arena, std::size_t calls);

 private:
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace kassay
