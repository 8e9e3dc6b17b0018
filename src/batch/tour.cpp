#include "batch/tour.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "batch/crew.hpp"

namespace kassay {
namespace {

/// A node gets the files that are named by a relative path, and a gate's base lies in the cache.
void make_baselines_relative(Job& job) {
  for (std::string& baseline : job.baselines) {
    if (fs::path(baseline).is_absolute())
      baseline = fs::path(baseline).lexically_proximate(fs::current_path());
  }
}

}  // namespace

std::vector<Visit> tour(Job job, const std::optional<std::string>& ray, const fs::path& records,
                        const Progress& progress, const std::function<void(const Evidence&)>& inspect) {
  const DeviceId home = job.device.value();
  if (!ray && (home.kind == DeviceKind::cpu || why_no_gpu() || gpu_count() == 1)) return {};
  job.device = ray ? std::optional(DeviceId{home.kind}) : std::nullopt;
  make_baselines_relative(job);

  std::mutex mutex;
  std::vector<std::pair<Visit, StoredLine>> done;
  std::vector<Lane::Status> lanes;
  Crew crew({.ray = ray, .compilers = 0}, job, records, [&](const Ticket& ticket, const std::string& line) {
    const std::scoped_lock lock(mutex);
    done.emplace_back(Visit{ticket.job.line, lanes.at(*ticket.station).device.value()},
                      parse_stored_line(line));
  });
  fs::create_directories(records);
  progress("waiting for the other devices");
  lanes = crew.await_devices();
  std::vector<Visit> visits;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    const std::optional<std::string>& device = lanes[lane].device;
    if (device == home.text()) continue;
    for (std::size_t i = 0; i < job.candidates.size(); ++i) {
      const BatchJob one{i, std::to_string(i), "", whole_path(job.problem), whole_path(job.candidates[i])};
      if (device && crew.backlog().add({.job = one, .attempt = Attempt::first_alone, .station = lane}))
        continue;
      visits.push_back({.candidate = i,
                        .device = device.value_or(fmt::format("device {} of {}", lane + 1, lanes.size())),
                        .failure = "its judge did not start"});
    }
  }
  crew.await_jobs([&] {
    (void)crew.check();
    progress(fmt::format("on the other devices: {} runs are left", crew.backlog().unfinished()));
  });

  for (auto& [visit, line] : done) {
    if (line.job.fault) {
      visit.failure = line.job.fault->observed;
    } else {
      const Verification record = verify_record(line.record);
      inspect(record.evidence);
      visit.device_name = record.evidence.device.name;
      visit.result = record.candidates.at(0);
    }
    visits.push_back(std::move(visit));
  }
  std::ranges::stable_sort(visits, {}, &Visit::device);
  return visits;
}

}  // namespace kassay
