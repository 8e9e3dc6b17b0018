#pragma once

#include <span>

#include "judge/arena.hpp"
#include "problem/family.hpp"

namespace kassay {

/// Makes inputs from seeds. The same seed must give the same inputs again: each arm gets them anew.
class InputSource {
 public:
  InputSource() = default;
  InputSource(const InputSource&) = delete;
  InputSource& operator=(const InputSource&) = delete;
  virtual ~InputSource() = default;

  virtual void bind(const Arena& /*arena*/) {}
  virtual void unbind() {}

  /// Fills one slot for each seed.
  virtual void fill(const Arena& arena, std::span<const std::uint64_t> seeds, Family family) = 0;

  /// The one that runs the problem's code; null for the judge's own generator.
  [[nodiscard]] virtual Worker* worker() const { return nullptr; }
};

/// The judge's own generator, on the device. Constant tensors come from `constant_seed`.
[[nodiscard]] std::unique_ptr<InputSource> generated_inputs(std::uint64_t constant_seed);

/// A trusted worker that runs the problem's code. Its failures are the problem's, and so UsageErrors.
[[nodiscard]] std::unique_ptr<InputSource> inputs_from(std::unique_ptr<Worker> worker);

}  // namespace kassay
