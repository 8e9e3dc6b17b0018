// Copies of what a run is made from, taken before any candidate's code runs.
#pragma once

#include "analyse/provenance.hpp"
#include "compile/build_cache.hpp"

namespace kassay {

/// A pickle may hold a model's weights.
constexpr std::size_t most_stored_bytes = 16 << 20;

/// `title` ends the name of its file in the record.
void exhibit_bytes(Provenance& provenance, Exhibit::Kind kind, const std::string& origin, std::string title,
                   std::string bytes);

/// Does nothing if it is there already.
void exhibit_source(Provenance& provenance, const fs::path& file);

/// The user's own headers and libraries.
void exhibit_inputs(Provenance& provenance, const Build& build);

/// The modules beside a Python file that it imports, and those that they import, as far as their text shows.
/// For a solution's JSON file, the sources that it names and does not hold.
void exhibit_python(Provenance& provenance, const fs::path& file);

/// Those that are gone, or no longer as they were exhibited.
[[nodiscard]] std::vector<fs::path> changed_sources(const Provenance& provenance);

}  // namespace kassay
