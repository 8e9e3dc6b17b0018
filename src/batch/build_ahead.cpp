#include "batch/build_ahead.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "compile/build_cache.hpp"
#include "compile/listing.hpp"
#include "judge/exhibits.hpp"
#include "process/interrupt.hpp"

namespace kassay {
namespace {

void build(const Job& job, const DeviceInfo& device) {
  throw_if_interrupted();
  // On Linux this is the thread's own priority, and its compiler inherits it.
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), PRIO_MAX);
  const fs::path& source = job.candidates.front();
  BuildOptions options = load_native_problem(job.problem).options_for(source);
  options.append(job.build);
  std::optional<Confinement> confinement;
  if (job.confine) confinement = plan_confinement({source, job.problem}, job.record, device.id);
  const Build made = build_arm(find_toolchain(device), source, options, job.trusted_timeout(), confinement);
  if (fs::file_size(made.library) <= most_stored_bytes)
    (void)listing_of(read_file(made.library).value_or(""), device.id.kind, confinement);
}

}  // namespace

void BuildAhead::start(Job job) {
  const fs::path source = job.candidates.front();
  if (source_kind(source) != (device_.id.kind == DeviceKind::cuda ? SourceKind::cuda : SourceKind::cpp))
    return;
  builds_.emplace_back(source, std::async(std::launch::async, [this, job = std::move(job)] {
                         compilers_.acquire();
                         const auto release = [](std::counting_semaphore<>* held) { held->release(); };
                         const std::unique_ptr<std::counting_semaphore<>, decltype(release)> held(&compilers_,
                                                                                                  release);
                         build(job, device_);
                       }));
}

void BuildAhead::finish(const Job& job) {
  builds_.remove_if([&](const auto& entry) {
    const auto& [source, done] = entry;
    if (std::ranges::count(job.candidates, source) > 0) done.wait();
    return done.wait_for(Seconds(0)) == std::future_status::ready;
  });
}

}  // namespace kassay
