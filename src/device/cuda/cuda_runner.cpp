#include <algorithm>

#include "device/cuda/buffers.hpp"
#include "device/cuda/cache_control.hpp"
#include "device/cuda/cuda.hpp"
#include "device/cuda/gate.hpp"
#include "device/cuda/tracer.hpp"

namespace kassay {
namespace {

std::vector<Event> make_events(std::size_t count) {
  std::vector<Event> events;
  while (events.size() < count) {
    CUevent event = nullptr;
    check(driver().cuEventCreate(&event, CU_EVENT_DEFAULT), "creating an event");
    events.emplace_back(event);
  }
  return events;
}

GraphExec capture_call(Arm& arm, std::size_t slot, CUstream stream) {
  check(driver().cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), "starting a capture");
  arm.call(slot, stream);  // if this throws, the judge replaces the worker
  CUgraph captured = nullptr;
  check(driver().cuStreamEndCapture(stream, &captured), "capturing the call");
  const Graph graph(captured);
  CUgraphExec instance = nullptr;
  check(driver().cuGraphInstantiateWithFlags(&instance, captured, 0), "instantiating the graph");
  GraphExec executable(instance);
  check(driver().cuGraphUpload(instance, nullptr), "uploading the graph");
  return executable;
}

class Nothing : public Arm {
  void call(std::size_t /*slot*/, void* /*stream*/) override {}
};

class CudaRunner : public Runner {
 public:
  explicit CudaRunner(int index) : context_(index) { probe_timers(); }

  [[nodiscard]] TimerSupport timers() const override { return timers_; }

  std::unique_ptr<Buffer> map(const Fd& shared, std::size_t bytes) override {
    graphs_.clear();
    return map_on_gpu(context_.device(), shared, bytes);
  }

  void capture(Arm& arm, std::size_t slots) override {
    graphs_.clear();
    if (arm.capture(slots)) return;
    if (!capture_stream_) {
      // A blocking stream: a launch on the default stream then fails the capture, instead of escaping it.
      CUstream stream = nullptr;
      check(driver().cuStreamCreate(&stream, CU_STREAM_DEFAULT), "creating a stream");
      capture_stream_.reset(stream);
    }
    for (std::size_t slot = 0; slot < slots; ++slot)
      graphs_.push_back(capture_call(arm, slot, capture_stream_.get()));
  }

  TurnReading run(Arm& arm, const Workspace& workspace, const TurnPlan& plan) override {
    context_.make_current();
    if (plan.timer == Timer::cupti) tracer_.value().start();
    if (plan.timer != Timer::cupti && tracer_) tracer_->stop();
    TurnReading reading;
    reading.times.reserve(plan.calls);
    for (std::size_t first = 0; first < plan.calls; first += plan.group_size()) {
      const std::size_t end = first + plan.group_size();
      for (std::size_t slot = first; slot < end; ++slot) arm.stage(slot);
      cache_.prepare(plan.cache, workspace, first);
      time_group(arm, plan, first, reading.times);
      for (std::size_t slot = first; slot < end; ++slot) arm.collect(slot);
    }
    cache_.unpin();
    if (plan.timer == Timer::cupti) reading = spans_of(Tracer::take(), plan);
    reading.expired_gates = gate_.take_expired();
    if (plan.memory != Memory::keep) reading.peak_bytes = arm.release_memory();
    return reading;
  }

  void finish() override { synchronize(); }

 private:
  /// Plain launches go to the legacy default stream, because many extensions use no other.
  void call(Arm& arm, const TurnPlan& plan, std::size_t slot) const {
    if (plan.launch == Launch::plain) return arm.call(slot, nullptr);
    if (graphs_.empty()) return arm.replay(slot);
    check(driver().cuGraphLaunch(graphs_.at(slot).get(), nullptr), "launching the graph");
  }

  void time_group(Arm& arm, const TurnPlan& plan, std::size_t first, std::vector<Nanos>& times) {
    const std::size_t calls = plan.group_size();
    const auto mark = [&] {
      if (plan.timer == Timer::cupti) launch(mark_, {});
    };
    const auto record = [&](std::size_t index) {
      if (plan.timer == Timer::events)
        check(driver().cuEventRecord(events_[index].get(), nullptr), "recording an event");
    };

    mark();
    synchronize();  // or a kernel on a stream of its own would overtake the eviction
    const Stopwatch watch;
    gate_.hold(plan.gate_bound, [&] {
      record(0);
      for (std::size_t i = 0; i < calls; ++i) {
        if (i > 0) mark();  // also keeps a dependent launch from overlapping the call before
        call(arm, plan, first + i);
        record(i + 1);
      }
    });
    synchronize();
    const Nanos elapsed = watch.elapsed();
    mark();

    if (plan.timer == Timer::host) times.insert(times.end(), calls, elapsed / static_cast<double>(calls));
    for (std::size_t i = 0; plan.timer == Timer::events && i < calls; ++i) {
      float milliseconds = 0;
      check(driver().cuEventElapsedTime(&milliseconds, events_[i].get(), events_[i + 1].get()),
            "reading an event");
      times.emplace_back(milliseconds * 1e6);
    }
  }

  /// Times empty calls, which also loads every kernel: lazy loading behind a gate would deadlock.
  void probe_timers() {
    Nothing nothing;
    TurnPlan plan{.calls = 5, .timer = Timer::events, .gate_bound = std::chrono::milliseconds(50)};
    timers_.event_floor = std::ranges::min(run(nothing, {}, plan).times);
    try {
      tracer_.emplace();
      plan.timer = Timer::cupti;
      (void)run(nothing, {}, plan);
      tracer_->stop();
    } catch (const HarnessError& error) {
      tracer_.reset();
      timers_.no_cupti = error.what();
    }
  }

  Context context_;
  CacheControl cache_{context_};
  Gate gate_{context_};
  CUfunction mark_ = context_.kernel("kassay_mark");
  std::vector<Event> events_ = make_events(max_calls_per_turn + 1);
  std::optional<Tracer> tracer_;
  TimerSupport timers_;
  Stream capture_stream_;
  std::vector<GraphExec> graphs_;
};

}  // namespace

std::unique_ptr<Runner> open_cuda_runner(int index) { return std::make_unique<CudaRunner>(index); }

}  // namespace kassay
