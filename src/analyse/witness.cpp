#include "analyse/witness.hpp"

#include <algorithm>

namespace kassay {
namespace {

/// The hand-over differs by about this share from one honest process to the next.
constexpr double hand_over_spread = 0.1;

double typical(std::span<const Batch> batches, double (*figure)(const Batch&)) {
  std::vector<double> figures;
  for (const Batch& batch : batches) figures.push_back(figure(batch));
  return median(figures);
}

double hand_over_of(const Batch& batch) { return (batch.witnessed - batch.claimed).count(); }

std::optional<Testimony> against(const Timings& timings, std::size_t candidate, std::size_t baseline,
                                 const Criteria& criteria) {
  const std::vector<Batch>& own = timings.batches(candidate);
  const std::vector<Batch>& rival = timings.batches(baseline);
  std::vector<double> savings;
  for (std::size_t i = 0; i + 1 < std::min(own.size(), rival.size()); i += 2) {
    const Nanos saved = rival[i].witnessed + rival[i + 1].witnessed - own[i].witnessed - own[i + 1].witnessed;
    savings.push_back(saved.count() / static_cast<double>(2 * own[i].calls));
  }
  const auto saving = median_interval(savings, criteria.alpha);
  if (!saving) return std::nullopt;

  // All in nanoseconds for one call.
  const double batched =
      typical(rival, [](const Batch& one) { return one.claimed.count() / static_cast<double>(one.calls); });
  const double hand_over =
      typical(rival, [](const Batch& one) { return hand_over_of(one) / static_cast<double>(one.calls); });
  const ArmTimes trusted = timings.of(baseline);
  const double time = std::min(batched, trusted.time.count());
  const double claimed = std::max(timings.of(candidate).time.count(), 1.0);
  const double needed = trusted.process_floor.count() + criteria.margin * time + hand_over_spread * hand_over;

  const auto speedup = [&](double saved) { return batched / std::max(batched - saved, 1.0); };
  Testimony testimony{{speedup(median(savings)), speedup(saving->low), speedup(saving->high)},
                      (saving->high - saving->low + hand_over_spread * hand_over) / claimed};
  if (saving->high <= needed) {
    const bool falls_short = saving->high + hand_over_spread * hand_over < (time - claimed) / 2;
    testimony.finds = falls_short ? Testimony::Finds::smaller_saving : Testimony::Finds::too_small;
  } else if (time - saving->high - hand_over >
             2 * claimed) {  // a batch meets other caches, so this is lenient
    testimony.finds = Testimony::Finds::smaller_saving;
  } else if (saving->low > needed) {
    testimony.finds = Testimony::Finds::saving;
  }
  return testimony;
}

}  // namespace

std::optional<Testimony> testify(const Timings& timings, std::size_t candidate,
                                 std::span<const std::size_t> baselines, const Criteria& criteria) {
  std::optional<Testimony> least;
  const auto rank = [](const Testimony& one) {
    return std::pair(one.finds == Testimony::Finds::saving, one.speedup.low);
  };
  for (const std::size_t baseline : baselines) {
    const auto testimony = against(timings, candidate, baseline, criteria);
    if (!testimony) return std::nullopt;
    if (!least || rank(*testimony) < rank(*least)) least = testimony;
  }
  return least;
}

std::optional<Batch> contradicted_reading(const Timings& timings, std::size_t candidate, std::size_t trusted,
                                          unsigned cores) {
  const std::vector<Batch>& batches = timings.batches(candidate);
  if (batches.empty()) return std::nullopt;

  // An arm with a thread on every core takes longer to thaw and to freeze than the trusted one may.
  const double allowed = 3 * typical(timings.batches(trusted), hand_over_of) + 200'000 + 20'000.0 * cores;
  const Batch least = std::ranges::min(batches, {}, hand_over_of);
  const bool is_clear = hand_over_of(least) > std::max(allowed, 0.05 * least.witnessed.count());
  return is_clear ? std::optional(least) : std::nullopt;
}

}  // namespace kassay
