#include "module.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's own signature
  using namespace kassay;
  module.attr("version") = KASSAY_VERSION;
  const nb::exception<UsageError> usage(module, "UsageError", PyExc_ValueError);
  const nb::exception<HarnessError> harness(module, "HarnessError", PyExc_RuntimeError);
  bind_worker(module);
  bind_closures(module);
}
