// Compiles an arm to a shared library, or finds that it already has.
//
// The compiler, the command and the source's path name a manifest, which lists every file that the last build
// read. Those files' contents name the library. A build is made aside and published by rename, so runs can
// share the cache.
#pragma once

#include "base/time.hpp"
#include "compile/toolchain.hpp"
#include "confine/confinement.hpp"

namespace kassay {

struct Build {
  fs::path library;
  bool cached = false;
  /// Every file that the build read.
  std::vector<std::string> inputs;
};

/// $KASSAY_CACHE_DIR, or kassay's folder in the user's cache.
[[nodiscard]] fs::path cache_folder();

/// Throws an ArmFailure with the compiler's message. Safe to call from several threads. A confined
/// compiler gets a folder of its own to write to, and the judge publishes what it leaves there.
[[nodiscard]] Build build_arm(const Toolchain& toolchain, const fs::path& source, const BuildOptions& options,
                              Seconds timeout, std::optional<Confinement> confinement = std::nullopt);

}  // namespace kassay
