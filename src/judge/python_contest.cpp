#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "compile/build_cache.hpp"
#include "judge/contest.hpp"
#include "protocol/channel.hpp"

namespace kassay {
namespace {

constexpr auto built_in_baselines = names("eager", "compile", "max-autotune");

std::string origin_of(const Job& job) {
  return is_pickle(job.problem) ? "the problem" : job.problem.string();
}

struct ServerFacts {
  bool torch_has_cuda = false;
  std::string versions;
};

std::unique_ptr<Process> start_server() {
  // With -c the working directory leads sys.path, where a user's file could shadow a library.
  return std::make_unique<Process>(other_program(
      {environment("KASSAY_PYTHON").value_or("python3"), "-u", "-c",
       "import sys; sys.path[:] = filter(None, sys.path); from kassay._worker.server import main; main()"}));
}

/// The server speaks once, when it has imported PyTorch: "cuda" or "cpu", a space, and its versions.
ServerFacts await_server(Process& server, Seconds timeout) {
  const auto hello = server.wait_for_message(timeout) == Process::Event::message
                         ? receive_packet(server.channel())
                         : std::nullopt;
  if (hello) return {hello->bytes.starts_with("cuda "), hello->bytes.substr(hello->bytes.find(' ') + 1)};
  (void)server.wait_for_end(std::chrono::seconds(10));
  throw UsageError(
      fmt::format("Python problems need the kassay package and PyTorch in one environment (pip install . "
                  "torch). Use that "
                  "environment's `kassay`, or set KASSAY_PYTHON to its interpreter. Python said:\n{}",
                  trim(server.last_output())));
}

Starter forked_from(const Process& server) {
  return [socket = server.channel()](const ChildEnds& ends) {
    if (!send_packet(socket, "fork",
                     std::array{ends.channel.get(), ends.lifeline.get(), ends.output.get()})) {
      throw HarnessError("the Python server is gone");
    }
    return 0;
  };
}

std::vector<ArmEvidence> choose_arms(const Job& job) {
  const auto from_file = [](const fs::path& file, Role role) {
    return ArmEvidence{.name = is_pickle(file) ? file.stem() : file.filename(), .role = role, .source = file};
  };
  std::vector<ArmEvidence> arms;
  for (const std::string& wanted :
       job.baselines.empty() ? std::vector<std::string>{"eager", "compile"} : job.baselines) {
    if (const std::string word = lowercase(wanted); std::ranges::count(built_in_baselines, word) > 0) {
      arms.push_back({.name = word, .role = Role::baseline, .source = word});
    } else if (is_python(wanted) && fs::is_regular_file(wanted)) {
      arms.push_back(from_file(wanted, Role::baseline));
    } else {
      throw UsageError(fmt::format("'{}' is neither a baseline nor a Python file that exists; {}", wanted,
                                   suggest(wanted, built_in_baselines)));
    }
  }
  for (const fs::path& file : job.candidates) {
    if (!is_python(file))
      throw UsageError(file.string() +
                       ": a candidate for a Python problem is a .py file that defines ModelNew");
    arms.push_back(from_file(file, Role::candidate));
  }
  if (job.build != BuildOptions{})
    throw UsageError("--flag, --include and --library are for native candidates");
  return arms;
}

DeviceId choose_device(Contest& contest, const Job& job, const ServerFacts& server, bool has_gpu) {
  const DeviceId device =
      job.device.value_or(DeviceId{has_gpu && server.torch_has_cuda ? DeviceKind::cuda : DeviceKind::cpu});
  if (device.kind == DeviceKind::cuda && has_gpu && !server.torch_has_cuda) {
    throw UsageError("this PyTorch was built without CUDA; install one with it, or use --device cpu");
  }
  if (!job.device && has_gpu && !server.torch_has_cuda) {
    contest.observe(
        {"device.cpu_only_torch", Severity::warning,
         "this machine has a GPU, but its PyTorch was built without CUDA, so the run is on the CPU",
         "install a PyTorch with CUDA"});
  }
  return device;
}

/// What python/kassay/_worker/loading.py takes apart.
std::string load_request(const Job& job, std::string_view role, const std::string& arm = "",
                         const Quarters* quarters = nullptr) {
  const fs::path cache = quarters != nullptr ? quarters->confinement().cache : cache_folder();
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}", '\0', role, job.problem.string(), arm, cache.string());
}

/// Runs a step that involves the problem's code alone, so that a failure is the problem's.
template <class Step>
auto blaming(const Job& job, Step step) try {
  return step();
} catch (const ArmFailure& failure) {
  throw UsageError(fmt::format("{}: {}", origin_of(job), trim(failure.what())));
} catch (const UsageError& error) {
  throw UsageError(fmt::format("{}: {}", origin_of(job), error.what()));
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
void add_uncast_baselines(Contest& contest, const Job& job, const Starter& start, DeviceId device) {
  if (contest.semantics.precision <= Precision::tf32) return;
  for (const Entrant* cast : contest.roster.arms(Role::baseline)) {
    if (std::ranges::count(built_in_baselines, cast->facts.source) == 0) continue;
    const std::string title = cast->facts.source + "-uncast";
    contest.roster.add({.name = title, .role = Role::baseline, .source = title}, start, device)
        .worker()
        .begin_load(load_request(job, "arm", title), job.trusted_timeout());
  }
}

}  // namespace

bool is_pickle(const fs::path& file) { return file.extension() == ".pickle"; }

bool is_python(const fs::path& file) {
  return lowercase(file.extension().string()) == ".py" || is_pickle(file);
}

void prepare_python(Contest& contest, const Job& job, const Progress& progress) {
  const std::vector<ArmEvidence> arms = choose_arms(job);
  progress("importing PyTorch");
  contest.server = start_server();
  const bool has_gpu = (!job.device || job.device->kind == DeviceKind::cuda) && !why_no_gpu();
  const ServerFacts server = await_server(*contest.server, job.trusted_timeout());
  const DeviceId device = choose_device(contest, job, server, has_gpu);
  contest.evidence.toolchain = server.versions;

  progress("loading");
  const Starter start = forked_from(*contest.server);
  auto source = std::make_unique<Worker>(start, device);
  auto oracle = std::make_unique<Worker>(start, device);
  const std::optional<Confinement> confinement = contest.confinement_for(job, device);
  for (const ArmEvidence& arm : arms) {
    contest.roster.add(arm, start, device, confinement).is_reference =
        arm.role == Role::baseline && arm.source == "eager";
  }
  contest.device = open_device(device);
  source->begin_load(load_request(job, "source"), job.trusted_timeout());
  oracle->begin_load(load_request(job, "oracle"), job.trusted_timeout());
  contest.await_candidates();
  for (Entrant* entrant : contest.roster.arms()) {
    Worker& worker = entrant->worker();
    const bool on_trial = entrant->facts.role == Role::candidate;
    worker.begin_load(load_request(job, "arm", entrant->facts.source, worker.quarters()),
                      on_trial ? job.setup_timeout() : job.trusted_timeout());
  }

  // The problem's own faults show here first, before an arm can be blamed for them.
  const std::vector<Case> cases = blaming(job, [&] {
    source->finish_load();
    contest.declare(parse_semantics(source->declarations()), job);
    add_uncast_baselines(contest, job, start, device);
    return describe_cases(*source, job);
  });
  contest.admit(cases, [](const Case& sizes) { return 2 * sizes.bytes(); });
  observe_declarations(contest);
  contest.make_case = [worker = source.get()](const EdgeCase& edge) {
    return describe_edge_case(*worker, edge);
  };
  contest.source = inputs_from(std::move(source));
  blaming(job, [&] {
    if (contest.semantics.has_check || contest.semantics.has_mask) {
      auto referee = std::make_unique<Worker>(start, device);
      referee->begin_load(load_request(job, "referee"), job.trusted_timeout());
      referee->finish_load();
      contest.referee.add(std::move(referee));
    }
    oracle->finish_load();
  });
  if (!contest.semantics.has_check)
    contest.oracle =
        std::make_unique<Oracle>(std::move(oracle), job.problem, device.kind, Oracle::Need::optional);
  contest.roster.each("", &Worker::finish_load);
}

}  // namespace kassay
