#include "measure/closures.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"

namespace kassay {
namespace {

using Millis = std::chrono::duration<double, std::milli>;

class Closure : public Arm {
 public:
  Closure(nb::callable function, nb::callable before)
      : function_(std::move(function)), before_(std::move(before)) {}

  void stage(std::size_t /*slot*/) override { before_(); }
  void call(std::size_t /*slot*/, void* /*stream*/) override { function_(); }

 private:
  nb::callable function_;
  nb::callable before_;
};

DeviceId device_at(std::optional<int> gpu) { return gpu ? DeviceId{DeviceKind::cuda, *gpu} : DeviceId{}; }

auto time_closure(nb::callable function, nb::callable before, std::optional<int> gpu,
                  const std::string& cache, double warm_up_ms, double duration_ms) {
  Closure closure(std::move(function), std::move(before));
  ClosureBench bench(device_at(gpu), named<CacheState>(cache), {&closure});
  (void)bench.time(Millis(warm_up_ms));
  std::vector<double> times_ms;
  for (const Millis time : bench.time(Millis(duration_ms))) times_ms.push_back(time.count());
  return std::tuple(times_ms, bench.caveats());
}

auto compare_closures(nb::callable candidate, nb::callable baseline, const nb::callable& before,
                      std::optional<int> gpu, const std::string& cache, double margin, double resolution,
                      double budget_s) {
  Closure first(std::move(candidate), before);
  Closure second(std::move(baseline), before);
  ClosureBench bench(device_at(gpu), named<CacheState>(cache), {&first, &second});
  const auto paired =
      bench.compare_pair({.margin = margin, .resolution = resolution, .budget = Seconds(budget_s)});
  const Speedup& speedup = paired.comparison.speedup;
  return std::tuple(std::string(name(paired.comparison.verdict)),
                    std::tuple(speedup.estimate, speedup.low, speedup.high), Millis(paired.candidate).count(),
                    Millis(paired.baseline).count(), paired.rounds, bench.caveats());
}

}  // namespace

void bind_closures(nb::module_& module) {
  using namespace nb::literals;
  module.def("why_no_gpu", &why_no_gpu);
  module.def("time_closure", &time_closure, "function"_a, "before"_a, "gpu"_a.none(), "cache"_a,
             "warm_up_ms"_a, "duration_ms"_a);
  module.def("compare_closures", &compare_closures, "candidate"_a, "baseline"_a, "before"_a, "gpu"_a.none(),
             "cache"_a, "margin"_a, "resolution"_a, "budget_s"_a);
}

}  // namespace kassay
