#include <iostream>

#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "diagnose/doctor.hpp"
#include "diagnose/pitfalls.hpp"
#include "record/result_json.hpp"
#include "report/diagnoses.hpp"
#include "report/progress.hpp"

namespace kassay {

int doctor(const Invocation& invocation) {
  const std::vector<Diagnosis> found = showing_progress(
      [&](const Progress& progress) { return examine_machine(invocation.job.device, progress); });
  std::cout << (invocation.json ? doctor_json(found) : doctor_report(found)) << std::flush;
  return succeeded;
}

int pitfalls(const Invocation& invocation) {
  if (invocation.job.device.value_or(DeviceId{}).kind != DeviceKind::cpu)
    throw UsageError("the pitfalls have kernels for the CPU only; use --device cpu");
  const std::vector<Pitfall> found = showing_progress(demonstrate_pitfalls);
  std::cout << (invocation.json ? pitfalls_json(found) : pitfalls_report(found)) << std::flush;
  return succeeded;
}

}  // namespace kassay
