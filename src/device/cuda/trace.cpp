#include "device/cuda/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"

namespace kassay {
namespace {

void require_complete(const std::vector<Activity>& trace, const TurnPlan& plan) {
  const auto count = [&](Activity::Kind kind) {
    return static_cast<std::size_t>(std::ranges::count(trace, kind, &Activity::kind));
  };
  const std::size_t groups = plan.calls / plan.group_size();
  const std::size_t marks = plan.calls + groups;
  const std::size_t gates = plan.gate_bound ? groups : 0;
  if (count(Activity::Kind::mark) != marks || count(Activity::Kind::gate) != gates) {
    throw HarnessError(fmt::format("CUPTI's trace has {} marks and {} gates instead of {} and {}",
                                   count(Activity::Kind::mark), count(Activity::Kind::gate), marks, gates));
  }
  if (std::ranges::any_of(
          trace, [](const Activity& one) { return one.start_ns == 0 || one.end_ns < one.start_ns; })) {
    throw HarnessError("CUPTI's trace has an activity without timestamps");
  }
}

}  // namespace

TurnReading spans_of(std::vector<Activity> trace, const TurnPlan& plan) {
  require_complete(trace, plan);
  std::ranges::sort(trace, {}, &Activity::start_ns);
  TurnReading reading{.activities = 0};
  std::size_t activities = 0;
  std::size_t marks = 0;
  Activity span;
  for (const Activity& activity : trace) {
    if (activity.kind == Activity::Kind::work) {
      if (activities++ == 0) span.start_ns = activity.start_ns;
      span.end_ns = std::max(span.end_ns, activity.end_ns);
    } else if (activity.kind == Activity::Kind::mark) {
      // What comes before a group's first mark is the eviction, and the copying of results.
      const bool ends_a_call = marks++ % (plan.group_size() + 1) != 0;
      if (ends_a_call) {
        reading.times.emplace_back(static_cast<double>(span.end_ns - span.start_ns));
        reading.activities = std::max(*reading.activities, activities);
      }
      activities = 0;
      span = {};
    }
  }
  return reading;
}

}  // namespace kassay
