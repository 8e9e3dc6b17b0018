#include "judge/quarters.hpp"

#include <pwd.h>

#include <algorithm>

#include "base/digest.hpp"
#include "compile/build_cache.hpp"
#include "device/device.hpp"

namespace kassay {
namespace {

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  if (error) return fs::absolute(path);
  return real.has_filename() ? real : real.parent_path();
}

/// As Python's `getpass` finds it.
std::string user_name() {
  for (const char* variable : {"LOGNAME", "USER", "LNAME", "USERNAME"}) {
    if (const auto name = environment(variable)) return *name;
  }
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_name : "uid_" + std::to_string(getuid());
}

/// Baselines are not confined, and compile where they would without kassay.
std::vector<fs::path> caches_of_baselines() {
  const std::string home = environment("HOME").value_or("/");
  return {
      environment("TORCHINDUCTOR_CACHE_DIR")
          .value_or(environment("TMPDIR").value_or("/tmp") + "/torchinductor_" + user_name()),
      environment("TRITON_CACHE_DIR").value_or(environment("TRITON_HOME").value_or(home) + "/.triton/cache"),
      environment("CUDA_CACHE_PATH").value_or(home + "/.nv/ComputeCache")};
}

/// A file that is rewritten is another arm, and so is the same text among other neighbours. What the Python
/// API ships has no neighbours, and a new path in each run.
std::string identity_of(const fs::path& source) {
  const std::string place = source.extension() == ".pickle" ? "" : resolved(source).string();
  return sha256(place + '\0' + read_file(source).value_or(""));
}

}  // namespace

Confinement plan_confinement(const std::vector<fs::path>& sources, const std::optional<fs::path>& record,
                             DeviceId device) {
  Confinement plan{.mechanisms = probe_mechanisms(),
                   .caps = caps_for_this_machine(),
                   .hidden = caches_of_baselines(),
                   .record_places = {"."},
                   // Starting the driver also makes any missing device files, which takes a privilege.
                   .gpu = device.kind == DeviceKind::cuda && !why_no_gpu()};
  for (const char* part : {"arms", "builds", "extensions", "scratch"})
    plan.hidden.push_back(cache_folder() / part);
  plan.hidden.emplace_back("kassay-records");
  if (record) plan.record_places.push_back(resolved(*record).parent_path());
  for (const fs::path& source : sources) plan.record_places.push_back(fs::absolute(source).parent_path());

  for (std::vector<fs::path>* paths : {&plan.hidden, &plan.record_places}) {
    std::ranges::transform(*paths, paths->begin(), resolved);
    std::ranges::sort(*paths);
    paths->erase(std::unique(paths->begin(), paths->end()), paths->end());
  }
  // A user's setting may name a folder that holds much more than a cache.
  std::erase_if(plan.hidden, [&](const fs::path& folder) {
    return std::ranges::any_of(sources,
                               [&](const fs::path& one) { return is_within(resolved(one), folder); });
  });
  return plan;
}

Quarters::Quarters(Confinement plan, const fs::path& source)
    : scratch_(cache_folder() / "scratch"), confinement_(std::move(plan)) {
  const fs::path cache = cache_folder() / "arms" / identity_of(source);
  fs::create_directories(cache);
  confinement_.cache = fs::canonical(cache);
  confinement_.scratch = fs::canonical(scratch_.path());
}

fs::path Quarters::bring_in(const fs::path& library) const {
  fs::path copy = confinement_.scratch / library.filename();
  fs::copy_file(library, copy);  // through a hard link the candidate could rewrite the original
  return copy;
}

}  // namespace kassay
