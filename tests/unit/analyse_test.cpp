// Claims that the statistics support, and that are withheld all the same.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "analyse/confirmation.hpp"
#include "analyse/gate.hpp"

namespace kassay {
namespace {

struct Arm {
  double time_ns;
  std::size_t activities = 1;
  double call_time_ns = time_ns + 9000;
  std::optional<std::size_t> peak_bytes;
};

CandidateResult judged(const Arm& baseline, const Arm& candidate, Timer timer = Timer::cupti) {
  Measurement measurement{.plan = {.cache = CacheState::cold, .timer = timer}};
  for (std::size_t round = 0; round < 20; ++round) {
    for (const std::size_t arm : {0, 1}) {
      const Arm& facts = arm == 0 ? baseline : candidate;
      measurement.samples.push_back(
          {.round = round, .arm = arm, .time = Nanos(facts.time_ns), .activities = facts.activities});
      measurement.samples.push_back(
          {.phase = Phase::call_time, .round = round, .arm = arm, .time = Nanos(facts.call_time_ns)});
    }
  }
  return analyse({.arms = {{.name = "eager", .role = Role::baseline}, {.name = "mine"}},
                  .cases = {{.qualifications = {Qualification{.peak_bytes = baseline.peak_bytes},
                                                Qualification{.peak_bytes = candidate.peak_bytes}},
                             .measurement = measurement}}})
      .at(0);
}

TEST(Analyse, ADifferenceThatAnotherProcessCouldMakeIsNoClaim) {
  EXPECT_EQ(judged({3800, 2}, {3600, 2}).findings.at(0).code, "timing.process_floor");
  EXPECT_EQ(judged({3800, 2}, {3600, 2}).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged({3600, 2}, {3800, 2}).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged({3800, 1}, {3600, 1}).verdict, Verdict::faster);
  EXPECT_EQ(judged({3600, 2}, {3800, 1}).verdict, Verdict::slower);
  EXPECT_EQ(judged({38000, 2}, {36000, 2}).verdict, Verdict::faster);
}

TEST(Analyse, AnArmWithMemoryOfItsOwnNeedsOnePercentMore) {
  const auto with_parameters = [](double time_ns) { return Arm{.time_ns = time_ns, .peak_bytes = 32 << 20}; };
  EXPECT_EQ(judged({8'107'000}, {8'214'000}).verdict, Verdict::slower);
  EXPECT_EQ(judged(with_parameters(8'107'000), with_parameters(8'214'000)).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged(with_parameters(8'214'000), with_parameters(8'107'000)).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged(with_parameters(8'214'000), with_parameters(8'000'000)).verdict, Verdict::faster);
}

TEST(Analyse, OnTheCpuAFewCacheMissesAreNoClaim) {
  EXPECT_EQ(judged({5000}, {4600}, Timer::host).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged({50'000}, {46'000}, Timer::host).verdict, Verdict::faster);
  EXPECT_EQ(judged({1'015'000}, {1'000'000}, Timer::host).verdict, Verdict::inconclusive);
}

TEST(Analyse, AWinByEventsMustShowInTheCallTime) {
  EXPECT_EQ(judged({200'000}, {3000}, Timer::events).verdict, Verdict::faster);
  const CandidateResult hidden = judged({200'000}, {3000, 1, 205'000}, Timer::events);
  EXPECT_EQ(hidden.verdict, Verdict::inconclusive);
  EXPECT_EQ(hidden.findings.at(0).code, "timing.unconfirmed");
}

TEST(Analyse, AWinOnTheDeviceThatLosesPerCallSaysSo) {
  const CandidateResult result = judged({2400, 1, 17'000}, {1200, 1, 20'000});
  EXPECT_EQ(result.verdict, Verdict::faster);
  EXPECT_EQ(result.findings.at(0).code, "timing.call_time_disagrees");
  EXPECT_EQ(result.decision, "Use it where launch cost is hidden, and eager elsewhere, for this case.");
}

TEST(Gate, PassesOnlyWhereNoCaseCanBeSlowerByMoreThanTheMargin) {
  const auto outcome = [](double head_ns) { return gate_outcome({}, judged({3600, 2}, {head_ns, 2})); };
  EXPECT_EQ(outcome(3400), GateOutcome::passed);  // which is no win, being within the process floor
  EXPECT_EQ(outcome(3630), GateOutcome::passed);
  EXPECT_EQ(outcome(3800), GateOutcome::undecided);
  EXPECT_EQ(outcome(4000), GateOutcome::failed);
}

TEST(Confirmation, AllLooksTogetherMissTheMedianInUnderOneRunOfTwenty) {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> speedup(0, 0.02);
  int misses = 0;
  for (int run = 0; run < 4000; ++run) {
    std::vector<double> speedups;
    bool missed = false;
    for (const std::size_t look : confirmation_looks) {
      while (speedups.size() < look) speedups.push_back(speedup(random));
      missed |= decide(across_runs(speedups).interval(), 0) != Verdict::inconclusive;
    }
    misses += missed ? 1 : 0;
  }
  EXPECT_GT(misses, 0);
  EXPECT_LT(misses, 200);
}

/// Eight runs of two candidates that take 50 and 100 µs, against 200.
std::vector<AnalysedRun> runs_at_home() {
  AnalysedRun run{
      .evidence = {.arms = {{.name = "one"}, {.name = "other"}}, .cases = {{.sizes = {.name = "n=1"}}}},
      .candidates = {judged({200'000}, {50'000}), judged({200'000}, {100'000})}};
  run.candidates[0].arm = 0;
  run.candidates[1].arm = 1;
  return {confirmation_looks.front(), run};
}

TEST(Confirmation, AnotherDeviceNarrowsTheScopeAndIsNeverPooled) {
  const std::vector<Visit> visits = {{0, "far", "model", judged({200'000}, {400'000})},
                                     {1, "far", "model", judged({200'000}, {100'000})}};
  const std::vector<Confirmation> found = confirm_runs(runs_at_home(), visits);
  EXPECT_EQ(found[0].verdict, Verdict::faster);
  EXPECT_EQ(found[0].speedup.value().estimate, confirm_runs(runs_at_home())[0].speedup.value().estimate);
  EXPECT_EQ(found[0].decision, "For n=1: faster as recorded, but slower on far.");
  EXPECT_EQ(found[1].decision, "For n=1: faster in all conditions.");
  EXPECT_EQ(reversals_of(found), (std::vector<Reversal>{{"", "one", std::nullopt, "cpu", "far"},
                                                        {"", "one", "other", "cpu", "far"}}));
}

TEST(Confirmation, AWrongAnswerAnywhereRejectsButAChipThatLacksAnInstructionDoesNot) {
  const auto failing = [](const char* code) {
    return CandidateResult{.findings = {{code, Severity::error}}};
  };
  const std::vector<Visit> visits = {
      {0, "far", "model", failing("output.wrong")},
      {1, "far", "model", failing("compile.failed")},
      {.candidate = 1, .device = "lost", .failure = "its judge did not start"}};
  const std::vector<Confirmation> found = confirm_runs(runs_at_home(), visits);
  EXPECT_EQ(found[0].verdict, Verdict::rejected);
  EXPECT_EQ(found[1].verdict, Verdict::faster);
  EXPECT_EQ(std::ranges::count(found[1].findings, "confirm.not_run", &Finding::code), 2);
  EXPECT_TRUE(found[1].decision.ends_with("It did not run on every device."));
}

}  // namespace
}  // namespace kassay
