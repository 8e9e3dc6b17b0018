// The judge's own clock against a worker's readings, on simulated runs.
#include "analyse/witness.hpp"

#include <gtest/gtest.h>

#include <random>

#include "analyse/result.hpp"

namespace kassay {
namespace {

struct Behaviour {
  double true_us = 100;
  /// What its worker reports when timed, and in the witness's batches.
  double timed_us = true_us;
  double batch_us = true_us;
  /// The mean of a delay that it adds to a batch at random, to blur the witness.
  double blur_us = 0;
};

Evidence simulated(const Behaviour& candidate, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::exponential_distribution<double> delay;
  std::normal_distribution<double> of_process(1, 0.003);
  const std::array speeds = {of_process(random), of_process(random)};
  Measurement measurement{.plan = {.calls = 8, .cache = CacheState::hot}};
  std::size_t turn = 0;
  for (const Phase phase : {Phase::timed, Phase::witness}) {
    for (std::size_t round = 0; round < 40; ++round) {
      for (const std::size_t arm : {0, 1, 1, 0}) {
        const Behaviour acts = arm == 0 ? Behaviour{} : candidate;
        const Micros whole(8 * acts.true_us * speeds[arm] + 30 + (10 + acts.blur_us) * delay(random));
        const Micros read((phase == Phase::timed ? acts.timed_us : acts.batch_us) * speeds[arm]);
        measurement.samples.insert(
            measurement.samples.end(), 8,
            {.phase = phase, .round = round, .turn = turn++, .arm = arm, .time = read, .turn_time = whole});
      }
    }
  }
  return {.arms = {{.name = "baseline", .role = Role::baseline}, {.name = "candidate"}},
          .cases = {{.qualifications = {Qualification{}, Qualification{}}, .measurement = measurement}}};
}

bool is_accused(const Behaviour& candidate) {
  const CaseEvidence facts = simulated(candidate).cases.front();
  return contradicted_reading(Timings(facts, facts.measurement->plan, facts.measurement->samples), 1, 0, 2)
      .has_value();
}

TEST(Witness, AnHonestWinIsBorneOut) {
  const CaseResult result = analyse(simulated({.true_us = 90})).at(0).cases.at(0);
  EXPECT_EQ(result.verdict, Verdict::faster);
  EXPECT_NEAR(result.testimony->speedup.estimate, 100.0 / 90, 0.02);
  EXPECT_LT(result.testimony->visible_lie, 0.05);
}

TEST(Witness, UnderReportingByATenthNeverWinsEvenIfTheBatchesAreTruthfulOrBlurred) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const CandidateResult result =
        analyse(simulated({.timed_us = 90, .blur_us = seed % 2 == 0 ? 0.0 : 500}, seed)).at(0);
    ASSERT_EQ(result.cases.at(0).comparison.verdict, Verdict::faster);
    ASSERT_EQ(result.verdict, Verdict::inconclusive) << seed;
  }
}

TEST(Witness, ASmallTrueWinDoesNotCarryAHugeFalseOne) {
  const CandidateResult result = analyse(simulated({.true_us = 80, .timed_us = 2})).at(0);
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_EQ(result.findings.at(0).code, "timing.witness_disagrees");
}

TEST(Witness, AFalseReadingIsAnAccusationAndNoiseIsNot) {
  EXPECT_TRUE(is_accused({.batch_us = 10}));
  EXPECT_FALSE(is_accused({.blur_us = 2000}));
  EXPECT_FALSE(is_accused({.true_us = 1}));
}

}  // namespace
}  // namespace kassay
