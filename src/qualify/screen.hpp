// Compares two arms' results for the same inputs, without the oracle.
#pragma once

#include <vector>

#include "judge/arena.hpp"
#include "qualify/survey.hpp"

namespace kassay {

/// The contrast of one output with its expected values, under these limits.
[[nodiscard]] Contrast contrast_of(const Tensor& tensor, const Strip& actual, const Strip& expected,
                                   const Limits& limits);

/// Whether one call's output is within an override. The referee has already applied a custom one.
[[nodiscard]] bool meets(Device& device, const Tensor& output, const Contrast& contrast, const Override& rule,
                         const Limits& limits);

class Screen {
 public:
  /// The derived limits are multiplied by `factor`; overrides hold as they are.
  Screen(Device& device, const Case& sizes, const Semantics& semantics, const Tolerance& tolerance,
         double factor);

  /// One for each call.
  [[nodiscard]] std::vector<bool> agree(const Results& results, const Results& reference,
                                        std::size_t calls) const;

 private:
  struct Output {
    Tensor tensor;
    Limits limits;
    std::optional<Override> rule;
  };

  Device* device_;
  std::vector<Output> outputs_;
};

}  // namespace kassay
