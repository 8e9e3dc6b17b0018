// A built file's machine code as text, by objdump for the CPU and by cuobjdump for a GPU.
//
// A candidate may have written the file, so the tool that parses it is confined as the candidate is.
#pragma once

#include "analyse/provenance.hpp"
#include "confine/confinement.hpp"
#include "device/device_id.hpp"

namespace kassay {

/// `binary` is a shared library or a cubin. Returns a folder of the build cache, so that a warm run starts no
/// program: `host.s` for the CPU, and for a GPU `device.sass`, `usage.txt`, and each cubin and PTX file that
/// a library holds. Absent if the tool is missing or fails. Safe to call from several threads.
[[nodiscard]] std::optional<fs::path> listing_of(std::string_view binary, DeviceKind device,
                                                 std::optional<Confinement> confinement);

/// From the text of `usage.txt`.
[[nodiscard]] std::vector<KernelUsage> parse_kernel_usage(std::string_view text);

}  // namespace kassay
