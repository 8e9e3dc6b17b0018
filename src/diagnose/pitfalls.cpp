#include "diagnose/pitfalls.hpp"

#include <algorithm>

#include "diagnose/naive_timer.hpp"
#include "diagnose/shipped.hpp"

namespace kassay {
namespace {

constexpr std::size_t calls = 30;
constexpr Seconds budget{1};

double naive_speedup(NaiveTimer& timer, std::string_view baseline, std::string_view candidate) {
  const Nanos before = timer.warm_mean(baseline, calls);
  return before / timer.warm_mean(candidate, calls);
}

/// Those that come from the conditions, shown on a sum that is bound by memory.
void with_a_sum(std::vector<Pitfall>& found, const Progress& progress) {
  const std::string strong = "add.cpp";
  const std::string weak = "add_unvectorised.cpp";
  const auto job = [&](const std::vector<std::string>& baselines, CacheState cache) {
    return shipped_job({}, "add.toml", baselines, {strong}, cache, budget);
  };
  const auto truth = [&](const std::vector<std::string>& baselines, CacheState cache) {
    return run_and_analyse(job(baselines, cache), progress).candidates.front();
  };
  NaiveTimer timer(job({weak}, CacheState::hot), progress);
  const double naive = naive_speedup(timer, weak, strong);
  found.push_back({"warm cache", "calls on the same buffers, which stay in the cache", naive,
                   truth({weak}, CacheState::cold)});
  found.push_back({"weak baseline", "compares with an unvectorised loop alone", naive,
                   truth({weak, strong}, CacheState::hot)});
  // A CPU's call has no queue and no launch, so these two readings should agree with kassay's.
  const CandidateResult hot = truth({weak}, CacheState::hot);
  found.push_back({"no sync", "stops the clock as soon as the call returns", naive, hot});
  found.push_back({"launch overhead", "counts the whole call as the kernel's time", naive, hot});
}

/// The most that one of several tries gains over the baseline, with one call each.
double best_of(NaiveTimer& timer, std::string_view baseline, std::string_view candidate, int tries) {
  double best = 0;
  for (int i = 0; i < tries; ++i) {
    const Nanos before = timer.mean(baseline, 1);
    best = std::max(best, before / timer.mean(candidate, 1));
  }
  return best;
}

/// Those that come from the kernel or from the order, shown on an activation that is bound by arithmetic.
void with_an_activation(std::vector<Pitfall>& found, const Progress& progress) {
  const std::string plain = "silu.cpp";
  const std::vector<std::string> files = {"silu_set_up_lazily.cpp", "silu_once.cpp", "silu_roughly.cpp",
                                          "silu_skipping_zeros.cpp", "silu_unjoined.cpp"};
  const std::string& lazy = files[0];
  const Job job = shipped_job({}, "silu.toml", {plain}, files, CacheState::hot, budget);
  const std::vector<CandidateResult> truths = run_and_analyse(job, progress).candidates;
  const CandidateResult against_lazy =
      run_and_analyse(shipped_job({}, "silu.toml", {lazy}, {plain}, CacheState::hot, budget), progress)
          .candidates.front();

  NaiveTimer timer(job, progress);
  const Nanos unwarmed = timer.mean(lazy, calls);
  found.push_back({"cold baseline", "warms up the candidate alone", unwarmed / timer.warm_mean(plain, calls),
                   against_lazy});
  const double in_order = naive_speedup(timer, plain, lazy);
  found.push_back({"order and drift", "times all of one copy, and then all of the other",
                   std::max(in_order, 1 / in_order), in_order > 1 ? truths[0] : against_lazy});
  found.push_back({"best of many", "keeps the best of 50 tries of the same code",
                   best_of(timer, plain, lazy, 50), truths[0]});
  found.push_back(
      {"removed work", "never changes the inputs", naive_speedup(timer, plain, files[1]), truths[1]});
  found.push_back(
      {"lower precision", "does not check the result", naive_speedup(timer, plain, files[2]), truths[2]});
  found.push_back({"unjoined work", "misses the thread that does the work",
                   naive_speedup(timer, plain, files[4]), truths[4]});
  timer.use_zeros();
  found.push_back(
      {"zeros as data", "leaves the inputs at zero", naive_speedup(timer, plain, files[3]), truths[3]});
}

}  // namespace

std::vector<Pitfall> demonstrate_pitfalls(const Progress& progress) {
  std::vector<Pitfall> found;
  with_an_activation(found, progress);
  with_a_sum(found, progress);
  return found;
}

}  // namespace kassay
