// What is right for one draw of inputs, and how near to it a result must be.
#pragma once

#include <optional>
#include <vector>

#include "analyse/evidence.hpp"
#include "problem/semantics.hpp"
#include "qualify/oracle.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {

class Standard {
 public:
  /// For the inputs in the arena's first slot, which must be there whenever results are checked. Without an
  /// oracle, the trusted baseline's results stand in for its answer, under loose limits.
  Standard(Oracle* oracle, const Arena& inputs, const Semantics& semantics, std::uint64_t seed);

  [[nodiscard]] bool has_oracle() const { return exact_.has_value(); }
  /// Why the oracle gave no answer, if it was asked.
  [[nodiscard]] const std::optional<Finding>& oracle_failure() const { return oracle_failure_; }
  /// The values of the oracle's answer that are not finite in the outputs' dtypes.
  [[nodiscard]] std::size_t non_finite() const { return non_finite_; }

  /// What is wrong with a baseline's results, if they are too far off to be trusted.
  [[nodiscard]] std::optional<Finding> distrust(const Results& baseline) const;

  /// Makes room for the trusted baseline's own error.
  void calibrate(const Results& trusted);
  /// Makes room for what earlier draws needed.
  void cover(const Tolerance& earlier);
  /// Gives outputs that are all zeros the limits of values of this size.
  void assume_scale(double scale);
  /// For inputs that are not the problem's own, which an absolute tolerance was not chosen for.
  void allow_for_other_scale() { is_other_scale_ = true; }

  /// Takes no second look, which would cost the self-test of a small output dozens of the oracle's calls.
  [[nodiscard]] bool admits(const Results& results) const;
  /// Throws an ArmFailure if a result is wrong.
  std::vector<OutputError> check(const Results& results) const;  // NOLINT(modernize-use-nodiscard): it throws

  [[nodiscard]] const Tolerance& tolerance() const { return tolerance_; }

 private:
  [[nodiscard]] Contrast against_expected(std::size_t output, const Strip& actual,
                                          const Limits& limits) const;
  /// What an override is held against first.
  [[nodiscard]] Contrast for_rule(std::size_t output, const Strip& actual) const;
  [[nodiscard]] Deviation measure(const Contrast& contrast) const {
    return device_->contrast(contrast, 1).front();
  }
  [[nodiscard]] bool admits(std::size_t output, const Strip& actual, const Deviation& deviation) const;
  [[nodiscard]] Finding mismatch(std::size_t output, const Contrast& contrast, const Limits& limits) const;
  [[nodiscard]] bool admits_on_second_look(std::size_t output, const Strip& actual,
                                           const Deviation& deviation) const;
  void take_answer();
  void start_from_floors();

  Oracle* oracle_;
  const Arena* inputs_;
  std::uint64_t seed_;
  double jitter_ = 0;
  Device* device_;
  Case sizes_;
  std::vector<Tensor> outputs_;
  std::vector<std::optional<Override>> rules_;
  std::optional<Arena> exact_;
  std::optional<Vault> trusted_;
  Results expected_;
  Tolerance tolerance_;
  std::optional<Finding> oracle_failure_;
  std::size_t non_finite_ = 0;
  /// For each output, its limits without the disturbance, if that made many of its elements jump, and
  /// rounding
  /// is not known to reach the step.
  std::vector<std::optional<Limits>> without_jumps_;
  bool is_other_scale_ = false;
};

[[nodiscard]] std::size_t count_non_finite(Device& device, const Case& sizes, const Results& results);

/// The finding for a case in which the trusted baseline stands in for the oracle.
[[nodiscard]] Finding oracle_fallback(const Case& sizes, const Finding& failure);

}  // namespace kassay
