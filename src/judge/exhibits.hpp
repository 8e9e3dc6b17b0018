// Copies of what a run is made from, taken before any candidate's code runs.
#pragma once

#include "analyse/evidence.hpp"
#include "compile/build_cache.hpp"

namespace kassay {

/// Does nothing if it is there already.
void exhibit_source(Provenance& provenance, const fs::path& file);

/// The user's own headers, and for the CPU the disassembly.
void exhibit_build(Provenance& provenance, const fs::path& source, const Build& build, DeviceKind device);

/// The modules beside a Python file that it imports, and those that they import, as far as their text shows.
/// For a solution's JSON file, the sources that it names and does not hold.
void exhibit_python(Provenance& provenance, const fs::path& file);

}  // namespace kassay
