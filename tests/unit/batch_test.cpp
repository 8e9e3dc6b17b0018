#include <gmock/gmock.h>

#include "analyse/leaderboard.hpp"
#include "base/errors.hpp"
#include "batch/backlog.hpp"
#include "judge/entrant.hpp"

namespace kassay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

CandidateResult timed(const std::vector<std::pair<Verdict, double>>& cases) {
  CandidateResult candidate{.verdict = Verdict::inconclusive};
  for (const auto& [verdict, low] : cases) {
    const Speedup speedup{2 * low, low, 4 * low};
    candidate.cases.push_back({.comparison = {.speedup = speedup, .totals = speedup}, .verdict = verdict});
  }
  return candidate;
}

TEST(Reward, IsTheGeometricMeanOfTheLowerBounds) {
  EXPECT_DOUBLE_EQ(reward_of(timed({{Verdict::faster, 8}, {Verdict::slower, 0.125}, {Verdict::faster, 8}})),
                   2);
  EXPECT_EQ(reward_of({.verdict = Verdict::rejected}), 0);
}

TEST(Reward, AWithheldClaimEarnsNoMoreThanATie) {
  EXPECT_DOUBLE_EQ(reward_of(timed({{Verdict::inconclusive, 50}})), 1);
}

TEST(Reward, SlowCallsThatTheMedianHidesCount) {
  const auto reward = [](double every_fourth_time) {
    Series candidate;
    for (int round = 0; round < 400; ++round)
      candidate.push_back({Nanos(round % 4 == 0 ? every_fourth_time : 100), 1});
    const std::vector<Series> baselines = {Series(400, {Nanos(1000), 1})};
    const Comparison found = compare(candidate, baselines, {}).value();
    return reward_of({.verdict = found.verdict, .cases = {{.comparison = found, .verdict = found.verdict}}});
  };
  EXPECT_NEAR(reward(100), 10, 1e-9);
  EXPECT_NEAR(reward(1700), 2, 0.4);
  EXPECT_NEAR(reward(39'700), 0.1, 0.02);
}

TEST(EarlyStop, SettlesOnlyACaseWhoseWholeIntervalLiesBelowTheBound) {
  const auto is_settled = [](double time, double stop_below) {
    Series candidate;
    for (int round = 0; round < 32; ++round) candidate.push_back({Nanos(time + round), 1});
    const std::vector<Series> baselines = {Series(32, {Nanos(1000), 1})};
    return compare(candidate, baselines, {.resolution = 0, .stop_below = stop_below}).value().settled;
  };
  EXPECT_TRUE(is_settled(2000, 0.9));
  EXPECT_FALSE(is_settled(2000, 0));
  EXPECT_FALSE(is_settled(1100, 0.9));
  EXPECT_FALSE(is_settled(500, 0.9));
}

JobScore score(const std::string& id, double low, const std::string& device = "a",
               const std::string& problem = "p") {
  if (low == 0) return {id, problem, device, "model " + device};
  const Verdict verdict = decide({low, 1.1 * low}, 0.01);
  return {id, problem, device, "model " + device, verdict, Speedup{1.05 * low, low, 1.1 * low}, low};
}

TEST(Leaderboard, WinnersAreTheBestFasterJobsOfEachProblemAndModel) {
  const std::vector scores = {score("0", 2),
                              score("1", 4),
                              score("2", 3),
                              score("3", 1.5, "b"),
                              score("4", 0.5, "a", "q"),
                              score("5", 1.2, "a", "q")};
  EXPECT_THAT(choose_winners(scores, 2), ElementsAre(1, 2, 3, 5));
}

TEST(Leaderboard, DevicesAreNeverPooled) {
  const std::vector first = {score("0", 8), score("1", 0.5), score("2", 0), score("3", 2),
                             score("4", 100, "b")};
  const Leaderboard board = leaderboard_of(first, {}, /*threshold=*/3);
  ASSERT_EQ(board.devices.size(), 2);
  const DeviceStanding& one = board.devices.front();
  EXPECT_THAT((std::array{one.jobs, one.correct, one.faster}), ElementsAre(4, 3, 1));
  EXPECT_NEAR(one.geometric_mean.value(), 2, 1e-9);
  EXPECT_NEAR(board.devices.back().geometric_mean.value(), 100, 1e-9);
}

TEST(Leaderboard, AFreshScoreTakesThePlaceOfALuckyOne) {
  const std::vector first = {score("lucky", 9), score("flaky", 5)};
  const Leaderboard board = leaderboard_of(
      first, {score("lucky", 1), score("lucky", 7, "b"), score("flaky", 5), score("flaky", 0, "b")}, 1);
  const DeviceStanding& one = board.devices.at(0);
  EXPECT_THAT((std::array{one.jobs, one.correct, one.faster}), ElementsAre(2, 1, 0));
  EXPECT_EQ(one.geometric_mean, 1);
  EXPECT_EQ(board.winners.at(0).id, "flaky");
}

TEST(Leaderboard, TheRankingDiffersOnlyWhereIntervalsLieApartInBothOrders) {
  const auto reversals = [](std::vector<JobScore> fresh) {
    return leaderboard_of({}, std::move(fresh), 1).reversals;
  };
  EXPECT_THAT(reversals({score("x", 3), score("y", 2), score("x", 2, "b"), score("y", 3, "b")}),
              ElementsAre(Reversal{"p", "x", "y", "a", "b"}));
  EXPECT_THAT(reversals({score("x", 3), score("x", 0.5, "b")}),
              ElementsAre(Reversal{"p", "x", std::nullopt, "a", "b"}));
  EXPECT_THAT(reversals({score("x", 3), score("y", 2), score("x", 2, "b"), score("y", 2.1, "b")}), IsEmpty());
  EXPECT_THAT(reversals({score("x", 3), score("y", 2), score("x", 30, "b"), score("y", 20, "b")}), IsEmpty());
}

Evidence losing(Role role, const std::string& code, const std::string& observed) {
  Evidence evidence{.arms = {{.role = Role::baseline}, {.role = Role::baseline}, {.role = Role::candidate}}};
  evidence.arms[role == Role::baseline ? 1 : 2] = {
      .role = role, .qualified = false, .findings = {{.code = code, .observed = observed}}};
  return evidence;
}

TEST(Retry, OnlyARejectionThatANeighbourCouldHaveCausedIsInDoubt) {
  const auto in_company = [](const std::string& code, const std::string& observed) {
    return is_in_doubt(losing(Role::candidate, code, observed), Attempt::in_company);
  };
  EXPECT_TRUE(in_company("run.out_of_memory", ""));
  EXPECT_TRUE(in_company("run.exception", "CUBLAS_STATUS_ALLOC_FAILED"));
  EXPECT_FALSE(in_company("run.exception", "NameError: name 'x' is not defined"));
  EXPECT_FALSE(in_company("output.wrong", "memory"));
  EXPECT_FALSE(is_in_doubt(losing(Role::candidate, "run.out_of_memory", ""), Attempt::first_alone));
}

TEST(Retry, ABaselineThatWasKilledIsInDoubtUntilTheLastAttempt) {
  const Evidence evidence = losing(Role::baseline, "run.crashed", "it was killed by SIGKILL (Killed)");
  EXPECT_TRUE(is_in_doubt(evidence, Attempt::first_alone));
  EXPECT_FALSE(is_in_doubt(evidence, Attempt::last));
  EXPECT_FALSE(is_in_doubt(losing(Role::baseline, "output.wrong", ""), Attempt::in_company));
}

TEST(Retry, AProbeThatLackedMemoryInAGroupIsInDoubt) {
  const auto skipping = [](const std::string& reason) {
    return is_in_doubt({.arms = {{}}, .cases = {{.probe_skipped = reason}}}, Attempt::in_company);
  };
  EXPECT_TRUE(skipping("the oracle fails on its inputs: CUDA out of memory"));
  EXPECT_FALSE(skipping("there is no lower precision"));
}

TEST(Retry, AFullDiskIsTheHarnessFaultOnlyIfItIsFull) {
  const Finding failure{.observed = "cannot write a.s: No space left on device"};
  const fs::path without_room = "/proc";
  EXPECT_THROW(require_room(failure, {".", without_room}), HarnessError);
  EXPECT_NO_THROW(require_room(failure, {"."}));
  EXPECT_NO_THROW(require_room({.observed = "expected ';'"}, {without_room}));
}

std::vector<std::size_t> lines_of(const std::vector<Ticket>& group) {
  std::vector<std::size_t> lines;
  for (const Ticket& ticket : group) lines.push_back(ticket.job.line);
  return lines;
}

TEST(Backlog, GroupsAreOfOneProblemAndARetryGoesAlone) {
  Backlog backlog(/*stations=*/1, /*largest_group=*/3);
  for (std::size_t line = 0; line < 10; ++line)
    backlog.add({{.line = line, .problem = line % 2 == 0 ? "even" : "odd"}});
  std::vector<Ticket> group = backlog.take(0, "");
  EXPECT_THAT(lines_of(group), ElementsAre(0, 2, 4));
  group.back().attempt = Attempt::first_alone;
  backlog.put_back(group.back());
  EXPECT_THAT(lines_of(backlog.take(0, "even")), ElementsAre(4));
  EXPECT_THAT(lines_of(backlog.take(0, "even")), ElementsAre(6, 8));
  backlog.isolate("odd");
  EXPECT_THAT(lines_of(backlog.take(0, "even")), ElementsAre(1));
}

TEST(Backlog, AJobThatFailsOnOneStationGoesToAnotherAndAStationThatIsOutdoneIsSick) {
  Backlog backlog(/*stations=*/2, /*largest_group=*/1);
  for (std::size_t line = 0; line < 5; ++line) backlog.add({{.line = line}});
  backlog.finish(backlog.take(1, "").at(0), 1);
  for (std::size_t line = 1; line <= 3; ++line) {
    EXPECT_FALSE(backlog.is_sick(0));
    Ticket ticket = backlog.take(0, "").at(0);
    EXPECT_EQ(ticket.job.line, line);
    ticket.failed_on.insert(0);
    EXPECT_TRUE(backlog.has_untried_station(ticket));
    backlog.put_back(ticket);
  }
  for (int job = 0; job < 3; ++job) backlog.finish(backlog.take(1, "").at(0), 1);
  EXPECT_TRUE(backlog.is_sick(0));
  EXPECT_FALSE(backlog.is_sick(1));
  EXPECT_THAT(backlog.retire(0), IsEmpty());
  EXPECT_FALSE(backlog.has_untried_station({.failed_on = {1}}));
}

TEST(Backlog, AWinnerGoesToItsOwnStationOrToNone) {
  Backlog backlog(/*stations=*/2, /*largest_group=*/8);
  for (const std::size_t station : {0, 1})
    backlog.add({.job = {.line = station}, .attempt = Attempt::first_alone, .station = station});
  EXPECT_THAT(lines_of(backlog.take(1, "")), ElementsAre(1));
  EXPECT_THAT(lines_of(backlog.retire(0)), ElementsAre(0));
  EXPECT_FALSE(backlog.add({.station = 0}));
}

}  // namespace
}  // namespace kassay
