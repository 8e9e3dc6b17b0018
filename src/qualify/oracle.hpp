// The operation in float64, in a worker of its own. It decides what is right, and is never timed.
#pragma once

#include "judge/arena.hpp"

namespace kassay {

class Oracle {
 public:
  /// A Python problem's oracle is derived from its reference, which may not run in float64, or not fit.
  enum class Need { required, optional };

  /// An oracle for the CPU also serves arms on a GPU, through copies.
  Oracle(std::unique_ptr<Worker> worker, std::string source, DeviceKind kind, Need need);

  struct Answer {
    /// Holds the float64 results for the inputs as they are.
    Arena exact;
    /// The results for slightly disturbed inputs, rounded to the case's own dtypes.
    Vault disturbed;
  };

  /// For the inputs in the arena's first slot, each disturbed by at most `jitter` for the second answer.
  /// Throws an ArmFailure, after which the oracle can be consulted again.
  [[nodiscard]] Answer consult(const Arena& inputs, double jitter, std::uint64_t seed);

  /// The second answer alone.
  [[nodiscard]] Vault disturbed(const Arena& inputs, double jitter, std::uint64_t seed);

  /// Throws a UsageError unless the run can go on without an answer for these inputs, which are the problem's
  /// own.
  void excuse(const Case& sizes, const Finding& failure) const;

  [[nodiscard]] Need need() const { return need_; }

 private:
  enum class Wanted { both, disturbed };

  Answer answer(const Arena& inputs, double jitter, std::uint64_t seed, Wanted wanted);
  void run(const Arena& exact, const Arena& shared);

  std::unique_ptr<Worker> worker_;
  std::string source_;
  DeviceKind kind_;
  Need need_;
};

}  // namespace kassay
