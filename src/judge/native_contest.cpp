#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <semaphore>
#include <thread>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "compile/build_cache.hpp"
#include "compile/sanitizers.hpp"
#include "device/cpu/host.hpp"
#include "judge/artifacts.hpp"
#include "judge/contest.hpp"
#include "judge/exhibits.hpp"
#include "problem/variation.hpp"

namespace kassay {
namespace {

DeviceId choose_device(const Job& job, const NativeProblem& problem) {
  const auto all_suit = [&](DeviceKind kind) {
    const auto fits = [&](const fs::path& source) { return suits(source, kind); };
    return std::ranges::all_of(job.candidates, fits) &&
           (!job.baselines.empty() || std::ranges::any_of(problem.baselines, fits));
  };
  DeviceId device = job.device.value_or(DeviceId{});
  if (!job.device && all_suit(DeviceKind::cuda)) {
    const auto why_not = why_no_gpu();
    if (!why_not) device.kind = DeviceKind::cuda;
    if (why_not && !all_suit(DeviceKind::cpu)) throw UsageError("CUDA arms need a GPU, and " + *why_not);
  }
  for (const fs::path& candidate : job.candidates) {
    if (!source_kind(candidate)) {
      throw UsageError(
          fmt::format("{}: a candidate for a TOML problem is a .cu, .cpp or .so file", candidate.string()));
    }
    if (job.settings.sanitize && source_kind(candidate) != SourceKind::cpp)
      throw UsageError(candidate.string() + ": --sanitize takes only .cpp candidates");
    if (!suits(candidate, device.kind)) {
      throw UsageError(
          fmt::format("{} cannot run on {}: .cu arms run on a GPU and .cpp arms on the CPU, and a run has "
                      "one device, with a baseline for it",
                      candidate.string(), device.text()));
    }
  }
  return device;
}

std::vector<fs::path> choose_baselines(const Job& job, const NativeProblem& problem, DeviceId device) {
  std::vector<fs::path> suitable = problem.baselines;
  std::erase_if(suitable, [&](const fs::path& source) { return !suits(source, device.kind); });
  if (job.baselines.empty() && suitable.empty()) {
    throw UsageError(
        fmt::format("{}: none of the baselines can run on {}", problem.path.string(), device.text()));
  }
  if (job.baselines.empty()) return suitable;

  std::vector<fs::path> chosen;
  for (const std::string& wanted : job.baselines) {
    const auto listed = std::ranges::find_if(suitable, [&](const fs::path& source) {
      return source.filename() == wanted || source.stem() == wanted;
    });
    const bool is_own_file = source_kind(wanted) && suits(wanted, device.kind) && fs::is_regular_file(wanted);
    if (listed == suitable.end() && !is_own_file) {
      std::vector<std::string> known;
      for (const fs::path& source : suitable) known.push_back(source.filename());
      throw UsageError(
          fmt::format("'{}' is no baseline for {}; {}", wanted, device.text(),
                      suggest(wanted, std::vector<std::string_view>(known.begin(), known.end()))));
    }
    chosen.push_back(listed == suitable.end() ? fs::path(wanted) : *listed);
  }
  return chosen;
}

/// The problem's own code that is no arm.
struct Official {
  std::string title;
  fs::path source;
  DeviceId device;
  std::unique_ptr<Worker> worker;
  std::shared_future<Build> build;
};

/// An oracle for the CPU also serves a GPU. A mask or a check works on the arms' own buffers.
std::vector<Official> choose_officials(const NativeProblem& problem, DeviceId device) {
  std::vector<Official> officials;
  const auto choose = [&](const char* title, const std::vector<fs::path>& sources, DeviceId second_choice) {
    if (sources.empty()) return;
    for (const DeviceId place : {device, second_choice}) {
      const auto found =
          std::ranges::find_if(sources, [&](const fs::path& one) { return suits(one, place.kind); });
      if (found != sources.end()) return officials.push_back({title, *found, place});
    }
    throw UsageError(fmt::format("{}: no {} can run on {}; add a {} one", problem.path.string(), title,
                                 second_choice.kind == DeviceKind::cpu ? "the CPU" : "a GPU",
                                 second_choice.kind == DeviceKind::cpu ? ".cpp" : ".cu"));
  };
  choose("oracle", problem.oracles, DeviceId{});
  choose("mask", problem.masks, device);
  choose("check", problem.checks, device);
  return officials;
}

/// Returns the library, unless it does not compile, which is reported when it is loaded.
std::optional<fs::path> exhibit(Provenance& provenance, const fs::path& source,
                                const std::shared_future<Build>& build) try {
  exhibit_source(provenance, source);
  exhibit_inputs(provenance, build.get());
  return build.get().library;
} catch (const ArmFailure&) {
  return std::nullopt;
}

void exhibit_arm(Entrant& arm, const std::shared_future<Build>& build, DeviceKind device) {
  const fs::path source = arm.facts.source;
  if (const auto library = exhibit(arm.provenance, source, build)) {
    arm.facts.kernels = exhibit_binary(arm.provenance, whole_path(source), source,
                                       read_file(*library).value_or(""), device, arm.worker().confinement());
  }
}

void appoint(Contest& contest, Official& official, Seconds timeout) {
  try {
    official.worker->begin_load(official.build.get().library, timeout);
    official.worker->finish_load();
  } catch (const ArmFailure& failure) {
    throw UsageError(
        fmt::format("{}: the {} is unusable: {}", official.source.string(), official.title, failure.what()));
  }
  if (official.title != "oracle") return contest.referee.add(std::move(official.worker));
  contest.oracle = std::make_unique<Oracle>(std::move(official.worker), official.source, official.device.kind,
                                            Oracle::Need::required);
}

void begin_load(Entrant& entrant, const Build& build, Seconds timeout) {
  Worker& worker = entrant.worker();
  fs::path library = build.library;
  if (source_kind(entrant.facts.source) != SourceKind::library) {
    entrant.facts.build_cached = build.cached;
    if (worker.quarters() != nullptr) library = worker.quarters()->bring_in(library);
  }
  worker.begin_load(library, timeout);
}

BuildOptions options_for(const Entrant& arm, const NativeProblem& problem, const Job& job) {
  BuildOptions options = problem.options_for(arm.facts.source);
  if (arm.facts.role == Role::candidate) options.append(job.build);
  return options;
}

/// Of the flags for all arms, the oracle takes the macros alone: others may trade exactness for speed.
BuildOptions oracle_options(NativeProblem problem, const fs::path& source) {
  std::erase_if(problem.build.flags, [](const std::string& flag) { return !flag.starts_with("-D"); });
  return problem.options_for(source);
}

/// Compiles on as many cores as there are.
class Builder {
 public:
  explicit Builder(Seconds timeout) : timeout_(timeout) {}

  std::future<Build> start(const Toolchain& toolchain, const fs::path& source, const BuildOptions& options,
                           const std::optional<Confinement>& confinement = std::nullopt) {
    return std::async(std::launch::async, [=, this] {
      if (source_kind(source) == SourceKind::library) return Build{fs::absolute(source)};
      cores_.acquire();
      const auto release = [](std::counting_semaphore<>* cores) { cores->release(); };
      const std::unique_ptr<std::counting_semaphore<>, decltype(release)> held(&cores_, release);
      return build_arm(toolchain, source, options, timeout_, confinement);
    });
  }

 private:
  Seconds timeout_;
  std::counting_semaphore<> cores_{std::max(1U, std::thread::hardware_concurrency())};
};

Toolchain toolchain_for(const DeviceInfo& device, const std::vector<fs::path>& sources) {
  const auto is_built = [](const fs::path& source) { return source_kind(source) == SourceKind::library; };
  return std::ranges::all_of(sources, is_built) ? Toolchain{} : find_toolchain(device);
}

}  // namespace

void prepare_native(Contest& contest, const Job& job, const Progress& progress) {
  if (source_kind(job.problem))
    throw UsageError(job.problem.string() +
                     ": this is a kernel; the problem comes first, and then the candidates");
  const NativeProblem problem = load_native_problem(job.problem);
  exhibit_source(contest.evidence.provenance, job.problem);
  const DeviceId device = choose_device(job, problem);
  std::vector<Official> officials = choose_officials(problem, device);
  std::vector<fs::path> sources = choose_baselines(job, problem, device);
  const std::size_t baselines = sources.size();
  sources.insert(sources.end(), job.candidates.begin(), job.candidates.end());

  // The workers' contexts start while the judge's does, and while the arms compile.
  const Starter start = worker_program({"serve"});
  for (Official& official : officials) official.worker = std::make_unique<Worker>(start, official.device);
  const std::optional<Confinement> confinement = contest.confinement_for(job, device);
  std::vector<Entrant*> entrants;
  for (const fs::path& source : sources) {
    const Role role = entrants.size() < baselines ? Role::baseline : Role::candidate;
    entrants.push_back(&contest.roster.add({.name = source.filename(), .role = role, .source = source}, start,
                                           device, confinement));
  }
  contest.device = open_device(device);
  contest.declare(problem.semantics, job);
  contest.make_case = [resized = problem.resized](const EdgeCase& edge) {
    const Case sizes = resized(edge.base, edge.axes);
    return edge.variation ? varied(sizes, *edge.variation) : sizes;
  };
  contest.admit(problem.cases, [](const Case& sizes) {
    return sizes.bytes() + widened(sizes).bytes() + sizes.result_bytes();
  });
  contest.source = generated_inputs(contest.secret.seed("constants"));

  progress("compiling");
  for (const Official& official : officials) {
    if (official.device.kind == device.kind) sources.push_back(official.source);
  }
  const Toolchain toolchain = toolchain_for(contest.device->info(), sources);
  contest.evidence.problem_name = problem.name;
  contest.evidence.toolchain = toolchain.version;
  contest.evidence.flags = toolchain.flags;

  Builder builder(job.trusted_timeout());
  for (Official& official : officials) {
    const fs::path& source = official.source;
    official.build = builder.start(
        official.device.kind == device.kind ? toolchain : toolchain_for(describe_host(), {source}), source,
        oracle_options(problem, source));
  }
  std::vector<std::shared_future<Build>> builds;
  for (Entrant* entrant : entrants) {
    const BuildOptions options = options_for(*entrant, problem, job);
    const bool on_trial = entrant->facts.role == Role::candidate;
    entrant->facts.flags.assign(options.flags.begin() + std::ssize(problem.build.flags), options.flags.end());
    builds.push_back(
        builder.start(toolchain, entrant->facts.source, options, on_trial ? confinement : std::nullopt));
  }
  if (job.settings.sanitize) {
    const Starter instrumented = worker_program({"serve"}, sanitizer_variables(toolchain));
    for (Entrant* candidate : contest.roster.arms(Role::candidate)) {
      entrants.push_back(&contest.sanitized.add(candidate->facts, instrumented, device, confinement));
      contest.twins.emplace_back(candidate, entrants.back());
      builds.push_back(builder.start(toolchain, candidate->facts.source,
                                     sanitized(options_for(*candidate, problem, job)), confinement));
    }
  }
  // All compilers end before any arm's code runs.
  for (const auto& build : builds) build.wait();
  for (const Official& official : officials)
    exhibit(contest.evidence.provenance, official.source, official.build);
  for (Entrant* arm : contest.roster.arms()) exhibit_arm(*arm, builds[arm->index()], device.kind);
  for (Official& official : officials) appoint(contest, official, job.trusted_timeout());
  contest.await_candidates();
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    entrants[i]->attempt(
        "", [&](Worker& /*worker*/) { begin_load(*entrants[i], builds[i].get(), job.settings.timeout); });
  }
  for (Entrant* entrant : entrants) entrant->attempt("", &Worker::finish_load);
}

}  // namespace kassay
