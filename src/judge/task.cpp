#include "judge/task.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>

#include "judge/python_server.hpp"
#include "judge/table.hpp"

namespace kassay {
namespace {

constexpr std::size_t most_examples = 100'000;

/// From "COUNT METRIC".
TaskEvidence read_task(const std::string& declared) {
  TaskEvidence task;
  std::istringstream(declared) >> task.examples;
  const std::string word = lowercase(trim(std::string_view(declared).substr(declared.find(' '))));
  const auto metric = from_name<Metric>(word);
  if (!metric) throw UsageError(fmt::format("`metric` is '{}'; {}", word, suggest(word, names_of(Metric{}))));
  if (task.examples < least_examples || task.examples > most_examples) {
    throw UsageError(fmt::format("a task needs {} to {} examples, and this has {}", least_examples,
                                 most_examples, task.examples));
  }
  task.metric = *metric;
  return task;
}

/// Returns the worker that deals and scores the examples.
Worker& load_task_and_arms(Contest& contest, const Job& job, const Progress& progress) {
  if (!is_python(job.problem) || !std::ranges::all_of(job.candidates, is_python))
    throw UsageError("a task and its candidates are Python files");
  const PythonWorkers workers(contest, job, progress);
  std::unique_ptr<Worker> scorer = workers.start();
  workers.add({.name = "eager", .role = Role::baseline, .source = "eager"});
  for (const fs::path& file : job.candidates) workers.add(python_arm(file, Role::candidate));
  contest.device = open_device(workers.device());
  contest.await_candidates();

  // The task's own faults show first, and what it downloads is there before a confined arm needs it.
  contest.evidence.task = blaming(job, [&] {
    workers.begin_load(*scorer, "source");
    scorer->finish_load();
    return read_task(scorer->declarations());
  });
  for (const Entrant* arm : contest.roster.arms()) workers.begin_load(*arm);
  contest.roster.each("", &Worker::finish_load);
  Worker& kept = *scorer;
  contest.source = inputs_from(std::move(scorer));
  return kept;
}

class Trial {
 public:
  Trial(Contest& contest, const Job& job, Worker& scorer)
      : contest_(&contest), job_(&job), scorer_(&scorer), random_(contest.secret.seed("order")) {
    const std::size_t arms = contest.roster.evidence().size();
    contest.evidence.task->scores.resize(arms);
    facts_.qualifications.resize(arms);
    facts_.sizes.name = fmt::format("{} examples", contest.evidence.task->examples);
  }

  void play(std::size_t example) {
    Case sizes = blaming(*job_, [&] { return scorer_->ask(Describe{example}).described.value(); });
    sizes.name = fmt::format("example {}", example);
    std::vector<Entrant*> arms = contest_->roster.arms();
    Table table(Arena(*contest_->device, sizes, 1), *contest_, arms, contest_->secret, Purpose::timing);
    std::ranges::shuffle(arms, random_);
    for (Entrant* arm : arms) {
      arm->attempt(sizes.name, [&](Worker& /*worker*/) {
        if (example == 0) warm_up(table, *arm);
        time(table, *arm, example);
        contest_->evidence.task->scores[arm->index()].push_back(score(table));
      });
      (void)contest_->roster.trusted();
    }
    table.leave();
  }

  void finish() {
    facts_.measurement = Measurement{.samples = std::move(samples_), .wall_time = clock_.elapsed()};
    contest_->evidence.cases.push_back(std::move(facts_));
  }

 private:
  void warm_up(Table& table, const Entrant& arm) {
    const auto call = [&] {
      return table.play(arm.worker(), 0, {.memory = Memory::weigh}, arm.worker().setup_timeout());
    };
    const Nanos first = call().times.front();
    const TurnReading later = call();
    facts_.qualifications[arm.index()] =
        Qualification{.first_call = first, .later_call = later.times.front(), .peak_bytes = later.peak_bytes};
  }

  /// An example can be timed only once, so the judge's clock around that one turn is its witness.
  void time(Table& table, const Entrant& arm, std::size_t example) {
    // An example of a new shape may be compiled for.
    const Nanos time = table.play(arm.worker(), 0, {}, arm.worker().setup_timeout()).times.front();
    Sample sample{.round = example,
                  .turn = turns_++,
                  .arm = arm.index(),
                  .draw = example,
                  .time = time,
                  .turn_time = table.turn_time()};
    samples_.push_back(sample);
    sample.phase = Phase::witness;
    if (table.device().info().id.kind == DeviceKind::cpu) samples_.push_back(sample);
  }

  /// A failure is the arm's. If that is the baseline, the run ends with it as the task's own.
  double score(const Table& table) {
    const auto wrong = [](const std::string& observed) {
      return ArmFailure(
          {"output.wrong", Severity::error, observed, "look for an overflow or a bad index in the result"});
    };
    std::optional<double> value;
    try {
      value = scorer_->ask(Score{}).score;
    } catch (const ArmFailure& failure) {
      table.arena().revive(*scorer_, failure);
      throw wrong(fmt::format("its result cannot be scored: {}", failure.what()));
    }
    if (!value) throw wrong("its score is not finite");
    if (contest_->evidence.task->metric == Metric::accuracy && (*value < 0 || *value > 1))
      throw wrong(fmt::format("its score is {}, and an accuracy's lie from 0 to 1", *value));
    return *value;
  }

  Contest* contest_;
  const Job* job_;
  Worker* scorer_;
  std::mt19937_64 random_;
  CaseEvidence facts_;
  std::vector<Sample> samples_;
  std::size_t turns_ = 0;
  Stopwatch clock_;
};

}  // namespace

void run_task(Contest& contest, const Job& job, const Progress& progress) {
  Trial trial(contest, job, load_task_and_arms(contest, job, progress));
  const TaskEvidence& task = *contest.evidence.task;
  for (std::size_t example = 0; example < task.examples; ++example) {
    if (contest.roster.arms(Role::candidate).empty()) return;
    progress(fmt::format("running the examples: {} of {}", example + 1, task.examples));
    trial.play(example);
  }
  const std::vector<double>& own = task.scores[contest.roster.trusted().index()];
  if (task.metric != Metric::perplexity && std::reduce(own.begin(), own.end()) <= 0) {
    throw UsageError(
        fmt::format("{}: the {} without a candidate is not positive, so no share of it can be a budget",
                    origin_of(job), name(task.metric)));
  }
  trial.finish();
}

}  // namespace kassay
