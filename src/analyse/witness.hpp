// A candidate shares its process with the timer, so its readings are only claims. The judge bounds them with
// its own clock, around batches of calls that run back to back. Both arms pay the same hand-over, so the
// difference between their batches is the time that the candidate really saves, whatever it reports.
#pragma once

#include <optional>

#include "analyse/timings.hpp"

namespace kassay {

struct Testimony {
  enum class Finds {
    saving,
    /// Far less than the candidate claims.
    smaller_saving,
    /// Nothing against the claim, but a saving that small could be the hand-over's.
    too_small,
    too_noisy,
  };

  /// The baseline's own reading of a batch, over that less the saving. What a worker does between the calls
  /// is in both, and draws this towards 1.
  Speedup speedup;
  /// The share of its time by which the candidate would have had to under-report for the witness to differ.
  double visible_lie = 0;
  Finds finds = Finds::too_noisy;
};

/// Against the baseline that the candidate saves least on. Absent while there are too few batches.
[[nodiscard]] std::optional<Testimony> testify(const Timings& timings, std::size_t candidate,
                                               std::span<const std::size_t> baselines,
                                               const Criteria& criteria);

/// The least time that one of the candidate's batches took beyond its reading, if every one took clearly
/// more than a trusted worker's hand-over. Noise only ever adds to a hand-over, so the least is safe to
/// accuse on.
[[nodiscard]] std::optional<Batch> contradicted_reading(const Timings& timings, std::size_t candidate,
                                                        std::size_t trusted, unsigned cores);

}  // namespace kassay
