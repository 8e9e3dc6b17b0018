#include <fmt/format.h>

#include <algorithm>

#include "judge/foreign.hpp"
#include "judge/python_server.hpp"

namespace kassay {
namespace {

constexpr auto built_in_baselines = names("eager", "compile", "max-autotune");

std::vector<ArmEvidence> choose_arms(const Job& job) {
  std::vector<ArmEvidence> arms;
  for (const std::string& wanted :
       job.baselines.empty() ? std::vector<std::string>{"eager", "compile"} : job.baselines) {
    if (const std::string word = lowercase(wanted); std::ranges::count(built_in_baselines, word) > 0) {
      arms.push_back({.name = word, .role = Role::baseline, .source = word});
    } else if (is_python(wanted) && fs::is_regular_file(wanted)) {
      arms.push_back(python_arm(wanted, Role::baseline));
    } else {
      throw UsageError(fmt::format("'{}' is neither a baseline nor a Python file that exists; {}", wanted,
                                   suggest(wanted, built_in_baselines)));
    }
  }
  for (const fs::path& file : job.candidates) {
    if (!is_python(file))
      throw UsageError(file.string() +
                       ": a candidate for a Python problem is a .py file, or a solution's .json file");
    arms.push_back(python_arm(file, Role::candidate));
  }
  if (job.build != BuildOptions{} || job.settings.sanitize)
    throw UsageError("--flag, --include, --library and --sanitize are for native candidates");
  return arms;
}

std::vector<Case> describe_cases(Worker& source, const Job& job) {
  std::vector<Case> cases;
  while (auto sizes = source.ask(Describe{cases.size()}).described) {
    sizes->index = cases.size();
    sizes->origin = origin_of(job);
    cases.push_back(std::move(*sizes));
  }
  return cases;
}

Case describe_edge_case(Worker& source, const EdgeCase& edge) try {
  Case sizes = source.ask(Describe{edge.base, edge.axes, edge.variation}).described.value();
  sizes.variation = edge.variation;
  return sizes;
} catch (const ArmFailure& failure) {
  if (failure.finding().code != "run.exception") source.restart();
  throw UsageError(failure.what());
}

void observe_declarations(Contest& contest) {
  for (const CaseEvidence& facts : contest.evidence.cases) {
    const Case& sizes = facts.sizes;
    if (!sizes.undeclared_writes.empty()) {
      contest.observe(
          {"problem.unchecked_write", Severity::warning,
           fmt::format("the reference overwrites {}, which is not checked, so a candidate may skip that work",
                       sizes.undeclared_writes),
           "if it is a result, list it in in_place"});
    }
    if (!sizes.uniform_parameters.empty()) {
      contest.observe(
          {"problem.uniform_parameters", Severity::warning,
           fmt::format("all values of {} are 0, or all are 1, so a candidate that ignores them would pass",
                       sizes.uniform_parameters),
           "give them random values first, in the reference and the candidate alike"});
    }
  }
}

/// Casting costs more than it saves in a small case, so the baselines also run as they are written.
void add_uncast_baselines(const Contest& contest, const PythonWorkers& workers) {
  if (contest.semantics.precision <= Precision::tf32) return;
  for (const Entrant* cast : contest.roster.arms(Role::baseline)) {
    if (std::ranges::count(built_in_baselines, cast->facts.source) == 0) continue;
    const std::string title = cast->facts.source + "-uncast";
    workers.begin_load(workers.add({.name = title, .role = Role::baseline, .source = title}));
  }
}

}  // namespace

bool is_pickle(const fs::path& file) { return file.extension() == ".pickle"; }

bool is_python(const fs::path& file) {
  return lowercase(file.extension().string()) == ".py" || is_pickle(file) || is_foreign(file);
}

void prepare_python(Contest& contest, const Job& job, const Progress& progress) {
  const std::vector<ArmEvidence> arms = choose_arms(job);
  const PythonWorkers workers(contest, job, progress);
  auto source = workers.start();
  auto oracle = workers.start();
  for (const ArmEvidence& arm : arms)
    workers.add(arm).is_reference = arm.role == Role::baseline && arm.source == "eager";
  contest.device = open_device(workers.device());
  workers.begin_load(*source, "source");
  workers.begin_load(*oracle, "oracle");
  contest.await_candidates();
  for (const Entrant* entrant : contest.roster.arms()) workers.begin_load(*entrant);

  // The problem's own faults show here first, before an arm can be blamed for them.
  const std::vector<Case> cases = blaming(job, [&] {
    source->finish_load();
    contest.declare(parse_semantics(source->declarations()), job);
    add_uncast_baselines(contest, workers);
    return describe_cases(*source, job);
  });
  contest.admit(cases, [](const Case& sizes) { return 2 * sizes.bytes(); });
  observe_declarations(contest);
  contest.make_case = [worker = source.get()](const EdgeCase& edge) {
    return describe_edge_case(*worker, edge);
  };
  contest.source = inputs_from(std::move(source));
  blaming(job, [&] {
    if (is_foreign(job.problem)) adopt_foreign(contest);
    if (contest.semantics.has_check || contest.semantics.has_mask) {
      auto referee = workers.start();
      workers.begin_load(*referee, "referee");
      referee->finish_load();
      contest.referee.add(std::move(referee));
    }
    oracle->finish_load();
  });
  if (!contest.semantics.has_check)
    contest.oracle = std::make_unique<Oracle>(std::move(oracle), job.problem, workers.device().kind,
                                              Oracle::Need::optional);
  contest.roster.each("", &Worker::finish_load);
}

void enter_python(Contest& contest, const Job& job, const Progress& progress) {
  const std::vector<ArmEvidence> arms = choose_arms(job);
  const PythonWorkers workers(contest, job, progress);
  for (const ArmEvidence& arm : arms) {
    if (arm.role == Role::candidate) workers.add(arm);
  }
  contest.await_candidates();
  const std::vector<Entrant*> candidates = contest.roster.arms(Role::candidate);
  for (const Entrant* entrant : candidates) workers.begin_load(*entrant);
  for (Entrant* entrant : candidates) entrant->attempt("", &Worker::finish_load);
}

}  // namespace kassay
