#include "judge/python_server.hpp"

#include <array>

#include "compile/build_cache.hpp"
#include "judge/exhibits.hpp"
#include "problem/solution_file.hpp"
#include "protocol/channel.hpp"

namespace kassay {
namespace {

std::unique_ptr<Process> start_server() {
  // With -c the working directory leads sys.path, where a user's file could shadow a library.
  return std::make_unique<Process>(other_program(
      {environment("KASSAY_PYTHON").value_or("python3"), "-u", "-c",
       "import sys; sys.path[:] = filter(None, sys.path); from kassay._worker.server import main; main()"}));
}

/// The server speaks once, when it has imported PyTorch: "cuda" or "cpu", a space, and its versions.
PythonServer await_server(std::unique_ptr<Process> server, Seconds timeout) {
  const auto hello = server->wait_for_message(timeout) == Process::Event::message
                         ? receive_packet(server->channel())
                         : std::nullopt;
  if (hello) {
    return {std::move(server), hello->bytes.starts_with("cuda "),
            hello->bytes.substr(hello->bytes.find(' ') + 1)};
  }
  (void)server->wait_for_end(std::chrono::seconds(10));
  throw UsageError(
      fmt::format("Python problems need the kassay package and PyTorch in one environment (pip install . "
                  "torch). Use that "
                  "environment's `kassay`, or set KASSAY_PYTHON to its interpreter. Python said:\n{}",
                  trim(server->last_output())));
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

DeviceId choose_device(Contest& contest, const Job& job, const PythonServer& server, bool has_gpu) {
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

}  // namespace

PythonWorkers::PythonWorkers(Contest& contest, const Job& job, const Progress& progress)
    : contest_(&contest), job_(&job) {
  if (!contest.server) progress("importing PyTorch");
  auto starting = contest.server ? nullptr : start_server();
  exhibit_python(contest.evidence.provenance, job.problem);
  const bool has_gpu = (!job.device || job.device->kind == DeviceKind::cuda) && !why_no_gpu();
  if (starting)
    contest.server = std::make_shared<PythonServer>(await_server(std::move(starting), job.trusted_timeout()));
  const PythonServer& server = *contest.server;
  device_ = choose_device(contest, job, server, has_gpu);
  contest.evidence.toolchain = server.versions;
  start_ = forked_from(*server.process);
  confinement_ = contest.confinement_for(job, device_);
  progress("loading");
}

Entrant& PythonWorkers::add(const ArmEvidence& arm) const {
  Entrant& entrant = contest_->roster.add(arm, start_, device_, confinement_);
  if (is_python(arm.source)) exhibit_python(entrant.provenance, arm.source);
  return entrant;
}

void PythonWorkers::begin_load(Worker& worker, std::string_view role) const {
  worker.begin_load(request(role, "", nullptr), job_->trusted_timeout());
}

void PythonWorkers::begin_load(const Entrant& arm) const {
  arm.worker().begin_load(
      request("arm", arm.facts.source, arm.worker().quarters()),
      arm.facts.role == Role::candidate ? job_->setup_timeout() : job_->trusted_timeout());
}

std::string PythonWorkers::request(std::string_view role, const std::string& arm,
                                   const Quarters* quarters) const {
  const fs::path cache = quarters != nullptr ? quarters->confinement().cache : cache_folder();
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}", '\0', name(job_->settings.goal), role,
                     job_->problem.string(), arm, cache.string());
}

ArmEvidence python_arm(const fs::path& file, Role role) {
  return {.name = is_pickle(file) ? file.stem() : file.filename(),
          .role = role,
          .source = file,
          .solution = outline_of_solution(file).name};
}

}  // namespace kassay
