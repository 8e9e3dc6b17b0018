#include "diagnose/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "compile/toolchain.hpp"
#include "confine/mechanisms.hpp"
#include "diagnose/shipped.hpp"
#include "measure/stored_ceilings.hpp"

namespace kassay {
namespace {

Diagnosis compiler(const DeviceInfo& device) try {
  return {"compiler", Health::fine, find_toolchain(device).version};
} catch (const HarnessError& error) {
  return {"compiler", Health::problem, error.what(),
          "native problems need one, and so does the rest of this report"};
}

/// From the packages' metadata, since importing PyTorch takes seconds.
Diagnosis python() {
  const std::string program = environment("KASSAY_PYTHON").value_or("python3");
  Process process(other_program({program, "-c", R"(
import sys
sys.path[:] = filter(None, sys.path)
from importlib import metadata, util
found = [f"{one.name} {one.version}" for name in ("torch", "triton") for one in metadata.distributions(name=name)]
missing = [name for name in ("kassay", "torch") if not util.find_spec(name)]
print(*dict.fromkeys(["Python " + sys.version.split()[0], *found]), *("no " + name for name in missing), sep=", ")
sys.exit(len(missing)))"}));
  const bool is_ready = process.wait_for_end(Seconds(30)) == Process::Event::ended && process.succeeded();
  return diagnosis("python", is_ready, std::string(trim(process.last_output())),
                   "for Python problems, install kassay and PyTorch in one environment, and use its kassay");
}

Diagnosis other_tools(DeviceKind kind) {
  std::vector<std::string> missing;
  const bool is_gpu = kind == DeviceKind::cuda;
  const std::string lister = is_gpu ? "cuobjdump" : "objdump";
  if (!(is_gpu ? find_cuda_program : find_program)(lister))
    missing.push_back(lister + ", for the disassembly in a record");
  if (!find_program("git")) missing.emplace_back("git, for a gate on revisions");
  return diagnosis("tools", missing.empty(),
                   missing.empty() ? lister + ", git" : fmt::format("no {}", fmt::join(missing, "; no ")),
                   "install them");
}

Diagnosis confinement() {
  const Mechanisms mechanisms = probe_mechanisms();
  if (const auto partial = check_mechanisms(mechanisms))
    return {"confinement", Health::problem, partial->observed, partial->remedy};
  return {"confinement", Health::fine, fmt::format("Landlock {} and seccomp", mechanisms.landlock_abi)};
}

void examine_runs(std::vector<Diagnosis>& found, DeviceId device, const Progress& progress) {
  const std::string kernel = device.kind == DeviceKind::cuda ? "add.cu" : "add.cpp";
  const auto run = [&](std::size_t copies, CacheState cache, Seconds budget) {
    AnalysedRun done =
        run_and_analyse(shipped_job(device, "add.toml", {kernel}, {copies, kernel}, cache, budget), progress);
    for (const CandidateResult& copy : done.candidates) {
      if (copy.verdict == Verdict::rejected)
        throw HarnessError("kassay's own kernel was rejected: " + copy.findings.back().observed);
    }
    return done;
  };
  const AnalysedRun cold = run(3, CacheState::cold, Seconds(3));
  for (const Finding& finding : cold.evidence.findings) {
    if (finding.code != "confinement.partial")
      found.push_back({finding.code, Health::problem, finding.observed, finding.remedy});
  }
  std::ranges::move(diagnose_runs(cold, run(1, CacheState::hot, Seconds(0.3))), std::back_inserter(found));
}

}  // namespace

std::vector<Diagnosis> examine_machine(std::optional<DeviceId> device, const Progress& progress) {
  const std::optional<std::string> no_gpu = device ? std::nullopt : why_no_gpu();
  const DeviceId id = device.value_or(DeviceId{no_gpu ? DeviceKind::cpu : DeviceKind::cuda});
  const std::unique_ptr<Device> opened = open_device(id);
  const DeviceInfo& info = opened->info();
  const Diagnosis toolchain = compiler(info);
  std::vector<Diagnosis> found = {{"device", Health::fine,
                                   fmt::format("{} ({}), {} of cache{}", info.name, id.text(),
                                               format_bytes(info.cache_bytes), no_gpu ? "; " + *no_gpu : "")},
                                  toolchain,
                                  python(),
                                  other_tools(id.kind),
                                  confinement()};
  progress("measuring the ceilings");
  renew_ceilings(*opened);
  if (toolchain.health == Health::fine) examine_runs(found, id, progress);
  return found;
}

}  // namespace kassay
