// Fills the build cache for native candidates whose turn has not come.
#pragma once

#include <future>
#include <list>
#include <semaphore>

#include "judge/contest.hpp"

namespace kassay {

class BuildAhead {
 public:
  BuildAhead(DeviceInfo device, std::size_t compilers)
      : device_(std::move(device)), compilers_(static_cast<std::ptrdiff_t>(compilers)) {}

  /// Returns at once. The job has one candidate. A failure is left for its turn to find and to report.
  void start(Job job);

  /// Waits for those of the job's candidates that were started, so that none is compiled twice.
  void finish(const Job& job);

 private:
  DeviceInfo device_;
  std::counting_semaphore<> compilers_;
  std::list<std::pair<fs::path, std::future<void>>> builds_;
};

}  // namespace kassay
