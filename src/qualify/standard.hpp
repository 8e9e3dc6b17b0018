// What is right for one draw of inputs, and how near to it a result must be.
#pragma once

#include "analyse/evidence.hpp"
#include "qualify/oracle.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

/// The contrast of one output with its expected values, under these limits.
[[nodiscard]] Contrast contrast_of(const Tensor& tensor, const Strip& actual, const Strip& expected,
                                   const Limits& limits);

class Standard {
 public:
  /// For the inputs in the arena's first slot.
  Standard(Oracle& oracle, const Arena& inputs, std::uint64_t seed);

  /// Why the oracle has no answer. The trusted baseline's results then stand in for it, under loose limits.
  [[nodiscard]] const std::optional<Finding>& fallback() const { return fallback_; }

  /// What is wrong with a baseline's results, if they are too far off to be trusted.
  [[nodiscard]] std::optional<Finding> distrust(const Results& baseline) const;

  /// Makes room for the trusted baseline's own error, and for what earlier draws needed.
  void calibrate(const Results& trusted, const Tolerance& earlier);

  /// Throws an ArmFailure if a result is wrong.
  std::vector<OutputError> check(const Results& results) const;  // NOLINT(modernize-use-nodiscard): it throws

  [[nodiscard]] const Tolerance& tolerance() const { return tolerance_; }

 private:
  [[nodiscard]] Contrast against_expected(std::size_t output, const Strip& actual,
                                          const Limits& limits) const;
  [[nodiscard]] Deviation measure(const Contrast& contrast) const {
    return device_->contrast(contrast, 1).front();
  }
  [[nodiscard]] Finding mismatch(std::size_t output, const Contrast& contrast, const Limits& limits) const;
  void start_from_floors();

  Device* device_;
  Case sizes_;
  std::vector<Tensor> outputs_;
  std::optional<Arena> exact_;
  std::optional<Vault> trusted_;
  Results expected_;
  Tolerance tolerance_;
  std::optional<Finding> fallback_;
};

}  // namespace kassay
