// Times trusted closures in the caller's own process, with the workers' timer and cache control and the
// judge's schedule and statistics. Nothing is checked, and the inputs never change.
#pragma once

#include <vector>

#include "analyse/evidence.hpp"
#include "device/runner.hpp"
#include "measure/schedule.hpp"

namespace kassay {

class ClosureBench {
 public:
  /// Calls each closure a few times, to find the conditions that all can be timed under. The arms must
  /// outlive this.
  ClosureBench(DeviceId device, CacheState cache, std::vector<Arm*> arms);

  /// The first arm's calls for about this long, and at least a few.
  [[nodiscard]] std::vector<Nanos> time(Seconds duration);

  struct Paired {
    Comparison comparison;
    Nanos candidate{};
    Nanos baseline{};
    std::size_t rounds = 0;
  };

  /// The first arm against the second.
  [[nodiscard]] Paired compare_pair(const Settings& settings);

  /// The fallbacks that were taken.
  [[nodiscard]] const std::vector<std::string>& caveats() const { return caveats_; }

 private:
  void choose_gate(Nanos slowest_call);

  std::unique_ptr<Device> device_;
  std::unique_ptr<Runner> runner_;
  std::vector<Arm*> arms_;
  Workspace workspace_;
  std::unique_ptr<Buffer> buffer_;
  TurnPlan plan_;
  std::vector<std::string> caveats_;
};

}  // namespace kassay
