#include "batch/crew.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "base/errors.hpp"
#include "judge/command_words.hpp"
#include "process/interrupt.hpp"

namespace kassay {
namespace {

/// One for the judge, and one for the arm that is on its turn.
constexpr std::size_t cores_per_gpu = 2;

std::vector<DeviceId> local_devices(const Job& model) {
  if (model.device) return {*model.device};
  if (why_no_gpu()) return {DeviceId{}};
  std::vector<DeviceId> devices;
  for (int index = 0; index < std::max(gpu_count(), 1); ++index) devices.push_back({DeviceKind::cuda, index});
  return devices;
}

/// Where the CPU is the device, every core is a part of what is measured.
std::size_t spare_cores_each(const std::vector<DeviceId>& devices) {
  cpu_set_t allowed;
  if (devices.front().kind == DeviceKind::cpu || sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return 0;
  return std::max(CPU_COUNT(&allowed) / devices.size(), cores_per_gpu) - cores_per_gpu;
}

std::string kind_for_cluster(const std::optional<DeviceId>& device) {
  if (device && device->index != 0)
    throw UsageError("Ray assigns the GPUs; with --ray, --device takes auto, cpu or cuda");
  return std::string(device ? name(device->kind) : "auto");
}

}  // namespace

Crew::Crew(const BatchOptions& options, const Job& model, const fs::path& records,
           decltype(LaneRules::write) write)
    : rules_{.records = records,
             .patience = model.trusted_timeout() + model.settings.budget,
             .write = std::move(write)} {
  const auto add = [&](auto far_end) {
    lanes_.push_back(
        std::make_unique<Lane>(lanes_.size(), std::make_unique<Station>(std::move(far_end)), rules_));
  };
  const std::vector<std::string> shared = options_of(model);
  if (options.ray) {
    bridge_ = std::make_unique<RayBridge>(*options.ray, kind_for_cluster(model.device), shared);
    for (Fd& relay : bridge_->relays) add(std::move(relay));
  } else {
    const std::vector<DeviceId> devices = local_devices(model);
    const std::size_t compilers = options.compilers.value_or(spare_cores_each(devices));
    if (compilers > 0) rules_.ahead = std::max(options.group, compilers);
    for (const DeviceId device : devices) {
      std::vector<std::string> command = {install_prefix() / "bin" / "kassay", "batch-judge",
                                          std::to_string(channel_descriptor), std::to_string(compilers),
                                          "--device=" + device.text()};
      command.insert(command.end(), shared.begin(), shared.end());
      add(command);
    }
  }
  backlog_ = std::make_unique<Backlog>(lanes_.size(), options.group);
  rules_.backlog = backlog_.get();
}

void Crew::start() {
  while (threads_.size() < lanes_.size())
    threads_.push_back(std::async(std::launch::async, &Lane::run, lanes_[threads_.size()].get()));
}

std::vector<Lane::Status> Crew::check() {
  throw_if_interrupted();
  for (std::future<void>& thread : threads_) {
    if (thread.valid() && thread.wait_for(Seconds(0)) == std::future_status::ready) thread.get();
  }
  std::vector<Lane::Status> all;
  for (const auto& lane : lanes_) all.push_back(lane->status());
  if (std::ranges::all_of(all, [](const Lane::Status& status) { return status.loss != nullptr; }))
    std::rethrow_exception(all.front().loss);
  return all;
}

std::vector<Lane::Status> Crew::await_devices() {
  constexpr Seconds patience{60};
  start();
  for (const Stopwatch watch;; std::this_thread::sleep_for(look_period)) {
    std::vector<Lane::Status> lanes = check();
    const auto is_ready = [](const Lane::Status& lane) { return lane.device.has_value(); };
    const auto is_known = [](const Lane::Status& lane) { return lane.device || lane.loss; };
    if (std::ranges::all_of(lanes, is_known) ||
        (watch.elapsed() > patience && std::ranges::any_of(lanes, is_ready)))
      return lanes;
  }
}

void Crew::await_jobs(const std::function<void()>& meanwhile) const {
  for (; backlog_->unfinished() > 0; std::this_thread::sleep_for(look_period)) meanwhile();
}

}  // namespace kassay
