// Seeded simulations of whole runs, through the real schedule and the real stopping rule.
#include <gtest/gtest.h>

#include <cmath>

#include "measure/schedule.hpp"

namespace kassay {
namespace {

constexpr int runs = 400;
constexpr std::size_t most_rounds = 300;

/// What a machine does to a call's time.
struct Machine {
  const char* name;
  /// Relative, for each call.
  double noise = 0.03;
  /// The amplitude of a slow swing, as of clocks or temperature.
  double drift = 0;
  /// The chance for each call that the machine changes between a fast mode and one 30% slower.
  double mode_changes = 0;
  /// The chance that a call takes ten times as long.
  double spikes = 0;
  /// How much slower a round's first turn is.
  double first_turn = 0;
  /// The timer's step, relative to the call.
  double step = 0;
};

std::ostream& operator<<(std::ostream& stream, const Machine& machine) { return stream << machine.name; }

class Simulation {
 public:
  Simulation(const Machine& machine, double speedup, std::uint64_t seed)
      : machine_(machine), speedup_(speedup), random_(seed) {}

  const Standings& play_round() {
    standings_.baselines[0].emplace_back();
    standings_.candidates[0].emplace_back();
    const std::size_t calls = turn_length(4, random_);
    double position = 1 + machine_.first_turn;
    for (const std::size_t arm : mirrored_order(2, random_)) {
      RoundTime& round = (arm == 0 ? standings_.baselines : standings_.candidates)[0].back();
      for (std::size_t call = 0; call < calls; ++call)
        round.total += time_call(arm == 0 ? position : position / speedup_);
      round.calls += calls;
      position = 1;
    }
    return standings_;
  }

  [[nodiscard]] std::size_t rounds() const { return standings_.baselines[0].size(); }
  [[nodiscard]] std::optional<Comparison> look() const {
    return compare(standings_.candidates[0], standings_.baselines, {});
  }

 private:
  bool chance(double probability) {
    return probability > 0 && std::bernoulli_distribution(probability)(random_);
  }

  Nanos time_call(double time) {
    if (chance(machine_.mode_changes)) slow_mode_ = !slow_mode_;
    time *= std::exp(machine_.noise * normal_(random_)) * (1 + machine_.drift * std::sin(++calls_ / 40));
    time *= (slow_mode_ ? 1.3 : 1) * (chance(machine_.spikes) ? 10 : 1);
    return Nanos(5000 * (machine_.step > 0 ? std::round(time / machine_.step) * machine_.step : time));
  }

  Machine machine_;
  double speedup_;
  std::mt19937_64 random_;
  std::normal_distribution<> normal_;
  Standings standings_{{Series{}}, {Series{}}};
  double calls_ = 0;
  bool slow_mode_ = false;
};

class Coverage : public testing::TestWithParam<Machine> {};

INSTANTIATE_TEST_SUITE_P(Machines, Coverage,
                         testing::Values(Machine{.name = "quiet"}, Machine{.name = "drift", .drift = 0.3},
                                         Machine{.name = "modes", .mode_changes = 0.05},
                                         Machine{.name = "spikes", .spikes = 0.03},
                                         Machine{.name = "order_bias", .first_turn = 0.2},
                                         Machine{.name = "coarse_timer", .step = 0.05},
                                         Machine{"everything", 0.03, 0.3, 0.05, 0.03, 0.2, 0.01}),
                         [](const auto& info) { return info.param.name; });

/// The worst stopping rule there is: look after every round, and stop as soon as the interval misses.
TEST_P(Coverage, HoldsForSomeoneWhoStopsAtTheFirstMiss) {
  int misses = 0;
  for (int seed = 0; seed < runs; ++seed) {
    Simulation simulation(GetParam(), 1, seed);
    bool missed = false;
    while (!missed && simulation.rounds() < 100) {
      simulation.play_round();
      const auto result = simulation.look();
      missed = result && (result->speedup.low > 1 || result->speedup.high < 1);
    }
    misses += missed ? 1 : 0;
  }
  EXPECT_LE(misses, runs * 0.05);
}

/// Stops as `kassay compare` does, with a number of rounds in place of the budget.
Comparison run_to_the_end(const Machine& machine, double speedup, int seed) {
  Simulation simulation(machine, speedup, seed);
  const Standings nobody_left;
  play_until_settled(
      [&]() -> const Standings& {
        return simulation.rounds() < most_rounds ? simulation.play_round() : nobody_left;
      },
      {}, std::chrono::hours(1), [](std::size_t, double) {});
  return simulation.look().value();
}

TEST_P(Coverage, HoldsAtTheProductsOwnStop) {
  constexpr double truth = 1.25;
  int misses = 0;
  for (int seed = 0; seed < runs / 2; ++seed) {
    const Comparison result = run_to_the_end(GetParam(), truth, seed);
    misses += result.speedup.low > truth || result.speedup.high < truth ? 1 : 0;
    EXPECT_EQ(result.verdict, Verdict::faster);
  }
  EXPECT_LE(misses, runs * 0.05 / 2);
}

TEST_P(Coverage, IdenticalArmsGetNoClaim) {
  for (int seed = 0; seed < runs / 4; ++seed) {
    const Verdict verdict = run_to_the_end(GetParam(), 1, seed).verdict;
    EXPECT_TRUE(verdict == Verdict::equivalent || verdict == Verdict::inconclusive) << seed;
  }
}

TEST(Schedule, TheMinimumOfRoundsOverridesTheBudget) {
  Simulation simulation({.name = "quiet"}, 1, 0);
  play_until_settled([&]() -> const Standings& { return simulation.play_round(); }, {}, Seconds::zero(),
                     [](std::size_t, double) {});
  EXPECT_EQ(simulation.rounds(), 15);
}

}  // namespace
}  // namespace kassay
