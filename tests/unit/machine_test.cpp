// Floors, clocks and neighbours, on made-up evidence.
#include "analyse/machine.hpp"

#include <gmock/gmock.h>

#include <functional>

#include "analyse/fitness.hpp"

namespace kassay {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr std::size_t cache_bytes = 1'000'000;

Ceilings made_up_ceilings() {
  return {.bandwidths = {{10'000, 8e11}, {1'000'000, 4e11}, {100'000'000, 1e11}},
          .arithmetic = {{Precision::fp64, 1e12}, {Precision::fp32, 2e12}},
          .launch_floor = Nanos(500)};
}

Case copying(std::int64_t elements, std::optional<double> flops = std::nullopt,
             DType dtype = DType::float32) {
  return {.tensors = {{.dtype = dtype, .shape = {elements}},
                      {.dtype = dtype, .shape = {elements}, .access = Access::output}},
          .flops = flops};
}

Roofline roofline(const Case& sizes, CacheState cache) {
  return roofline_of(sizes, cache, cache_bytes, made_up_ceilings());
}

TEST(Roofline, WritesThatStayInACleanCacheAreNoTraffic) {
  EXPECT_EQ(roofline(copying(100'000), CacheState::cold).traffic_bytes, 400'000);
  EXPECT_EQ(roofline(copying(1'000'000), CacheState::cold).traffic_bytes, 7'000'000);
  EXPECT_EQ(roofline(copying(100'000), CacheState::rotating).traffic_bytes, 800'000);
  EXPECT_DOUBLE_EQ(roofline(copying(100'000), CacheState::rotating).share(Micros(16)), 0.5);
}

TEST(Roofline, AHotCaseGetsTheNearestCacheThatMightHoldIt) {
  EXPECT_EQ(roofline(copying(100), CacheState::hot).bytes_per_s, 8e11);
  EXPECT_EQ(roofline(copying(100'000), CacheState::hot).bytes_per_s, 8e11);
  EXPECT_EQ(roofline(copying(1'000'000), CacheState::hot).bytes_per_s, 4e11);
  EXPECT_EQ(roofline(copying(100'000'000), CacheState::hot).bytes_per_s, 1e11);
}

TEST(Roofline, TheBoundIsWhatTakesLongestAndAPeakThatWasNotMeasuredBoundsNothing) {
  EXPECT_EQ(roofline(copying(10, 10), CacheState::cold).bound, Bound::launch);
  EXPECT_EQ(roofline(copying(100'000, 1e6), CacheState::cold).bound, Bound::memory);
  EXPECT_EQ(roofline(copying(100'000, 1e9), CacheState::cold).bound, Bound::arithmetic);
  EXPECT_DOUBLE_EQ(Micros(roofline(copying(100'000, 1e9, DType::float64), CacheState::cold).floor).count(),
                   1000);
  EXPECT_EQ(roofline(copying(100'000, 1e9, DType::bfloat16), CacheState::cold).bound, Bound::memory);
}

/// Forty rounds in which both arms take 100 µs at 2 GHz, but for what `change` does. Arm 1 is the candidate.
AnalysedRun run_with(const std::function<void(Sample&)>& change = [](Sample& /*sample*/) {}) {
  Measurement measurement;
  for (std::size_t turn = 0; turn < 80; ++turn) {
    change(measurement.samples.emplace_back(Sample{.round = turn / 2,
                                                   .turn = turn,
                                                   .arm = turn % 2,
                                                   .time = Micros(100),
                                                   .clock_mhz = 2000,
                                                   .sentinel = Sentinel::quiet}));
  }
  const Evidence evidence{.device = {.cache_bytes = cache_bytes},
                          .arms = {{.name = "baseline", .role = Role::baseline}, {.name = "candidate"}},
                          .cases = {{.sizes = copying(1'000'000),
                                     .qualifications = {Qualification{}, Qualification{}},
                                     .measurement = measurement}},
                          .ceilings = made_up_ceilings()};
  return {evidence, analyse(evidence)};
}

std::vector<std::string> codes(const AnalysedRun& run) {
  std::vector<std::string> found;
  for (const Finding& finding : run.candidates.front().findings) found.push_back(finding.code);
  return found;
}

TEST(Machine, EachWarningNeedsItsCause) {
  EXPECT_THAT(codes(run_with()), IsEmpty());
  EXPECT_THAT(codes(run_with([](Sample& sample) { sample.time = Micros(50); })),
              ElementsAre("timing.below_floor"));
  EXPECT_THAT(codes(run_with([](Sample& sample) { sample.clock_mhz = 2000 - 10 * sample.round; })),
              ElementsAre("machine.clock_drift"));
  EXPECT_THAT(codes(run_with([](Sample& sample) { sample.clock_mhz = 2000 - 200 * sample.arm; })),
              ElementsAre("machine.clocks_differ"));
  const auto disturbed_until = [](std::size_t round) {
    return codes(run_with([=](Sample& sample) {
      sample.sentinel = sample.round < round ? Sentinel::disturbed : Sentinel::quiet;
    }));
  };
  EXPECT_THAT(disturbed_until(4), IsEmpty());
  EXPECT_THAT(disturbed_until(5), ElementsAre("machine.neighbour"));
}

TEST(Machine, ARepeatedRoundLeavesTheIntervalButCannotHideSlowCalls) {
  const AnalysedRun run = run_with([](Sample& sample) {
    if (sample.round % 4 == 0) sample.sentinel = Sentinel::repeated;
    if (sample.arm == 1) sample.time = Micros(sample.round % 4 == 0 ? 5000 : 80);
  });
  const CaseResult& result = run.candidates.front().cases.front();
  EXPECT_EQ(result.rounds, 30);
  EXPECT_DOUBLE_EQ(result.comparison.speedup.low, 1.25);
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(codes(run), Contains("timing.totals_disagree"));
}

std::vector<std::string> problems(const AnalysedRun& cold, Micros hot_time = Micros(30)) {
  std::vector<std::string> topics;
  for (const Diagnosis& one :
       diagnose_runs(cold, run_with([=](Sample& sample) { sample.time = hot_time; }))) {
    if (one.health == Health::problem) topics.push_back(one.topic);
  }
  return topics;
}

TEST(Doctor, EachProblemNeedsItsCause) {
  EXPECT_THAT(problems(run_with()), IsEmpty());
  EXPECT_THAT(problems(run_with(), Micros(100)), ElementsAre("eviction"));
  EXPECT_THAT(problems(run_with([](Sample& sample) { sample.time = Micros(50); })), ElementsAre("eviction"));
  EXPECT_THAT(problems(run_with([](Sample& sample) { sample.clock_mhz = 2000 - 10 * sample.round; })),
              ElementsAre("clock"));
  EXPECT_THAT(problems(run_with([](Sample& sample) { sample.sentinel = Sentinel::disturbed; })),
              ElementsAre("neighbours"));
  EXPECT_THAT(problems(run_with([](Sample& sample) { sample.time += Micros(10 * sample.arm); })),
              ElementsAre("same code", "resolution"));
}

}  // namespace
}  // namespace kassay
