// The code that arms were compiled to, for the record. A failure here is a lack, and never an arm's fault.
#pragma once

#include "compile/build_cache.hpp"
#include "judge/entrant.hpp"

namespace kassay {

/// Adds the machine code of a shared library or a cubin to `provenance`, as the code of `origin`. Returns its
/// GPU kernels. `file` is what the user would call it.
std::vector<KernelUsage> exhibit_binary(Provenance& provenance, const std::string& origin,
                                        const fs::path& file, std::string_view binary, DeviceKind device,
                                        const std::optional<Confinement>& confinement);

/// Asks a Python arm's worker for what Triton, Inductor and the builders of extensions made for it. Call once
/// the arm has done all its work.
void exhibit_generated(Entrant& arm, DeviceKind device);

}  // namespace kassay
