#include "batch/crew.hpp"

#include <sched.h>

#include <algorithm>

#include "base/errors.hpp"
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
  if (options.ray) {
    bridge_ = std::make_unique<RayBridge>(*options.ray, kind_for_cluster(model.device), options.shared);
    for (Fd& relay : bridge_->relays) add(std::move(relay));
  } else {
    const std::vector<DeviceId> devices = local_devices(model);
    const std::size_t compilers = options.compilers.value_or(spare_cores_each(devices));
    if (compilers > 0) rules_.ahead = std::max(options.group, compilers);
    for (const DeviceId device : devices) {
      std::vector<std::string> command = {install_prefix() / "bin" / "kassay", "batch-judge",
                                          std::to_string(channel_descriptor), std::to_string(compilers),
                                          "--device=" + device.text()};
      command.insert(command.end(), options.shared.begin(), options.shared.end());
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

}  // namespace kassay
