#include "confine/confinement.hpp"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "confine/landlock.hpp"
#include "confine/seccomp.hpp"

namespace kassay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mechanisms, landlock_abi, seccomp, supervision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Caps, memory_bytes, processes, threads, file_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Confinement, mechanisms, caps, scratch, cache, hidden, record_places, gpu)

namespace {

/// A new home catches the libraries that are not named here.
void redirect_caches(const Confinement& confinement) {
  if (const auto home = environment("HOME")) {
    setenv("PYTHONUSERBASE", (*home + "/.local").c_str(), /*replace=*/0);  // packages stay where they are
    // So do pretrained models, which a problem's code loads in the candidate's worker too.
    const std::string cache = environment("XDG_CACHE_HOME").value_or(*home + "/.cache");
    setenv("HF_HUB_CACHE", (environment("HF_HOME").value_or(cache + "/huggingface") + "/hub").c_str(), 0);
    setenv("TORCH_HOME", (cache + "/torch").c_str(), 0);
  }
  setenv("HF_HUB_OFFLINE", "1", 1);  // or it would retry the network for a minute first
  for (const char* variable : {"TMPDIR", "TMP", "TEMP", "CCACHE_TEMPDIR"}) {
    setenv(variable, confinement.scratch.c_str(), 1);
  }
  for (const char* variable : {"HOME", "TRITON_HOME"}) {
    setenv(variable, confinement.cache.c_str(), 1);
  }
  for (const char* variable : {"XDG_CACHE_HOME", "CUDA_CACHE_PATH", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR",
                               "TORCHINDUCTOR_CACHE_DIR", "TORCH_EXTENSIONS_DIR", "CCACHE_DIR"}) {
    setenv(variable, (confinement.cache / variable).c_str(), 1);
  }
}

void lower_limit(decltype(RLIMIT_FSIZE) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit = {std::min(limit.rlim_cur, most), std::min(limit.rlim_max, most)};
  if (setrlimit(resource, &limit) != 0) throw_errno("setting a resource limit");
}

/// Root, under sudo or in a container, often works on another user's private files. Where Landlock and
/// seccomp bound its use, one capability stays so that those can be read: the weaker of the two that do it.
void drop_capabilities(const Mechanisms& mechanisms) {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  if (syscall(SYS_capget, &header, sets.data()) != 0) throw_errno("reading capabilities");
  unsigned kept = sets[0].effective & CAP_TO_MASK(CAP_DAC_READ_SEARCH);
  if (kept == 0) kept = sets[0].effective & CAP_TO_MASK(CAP_DAC_OVERRIDE);
  if (!mechanisms.guards_files() || !mechanisms.seccomp) kept = 0;
  sets = {{{.effective = kept, .permitted = kept}}};
  if (syscall(SYS_capset, &header, sets.data()) != 0) throw_errno("dropping capabilities");
}

}  // namespace

Confinement for_a_tool_in(const fs::path& folder, Confinement plan) {
  plan.scratch = plan.cache = fs::canonical(folder);
  plan.gpu = false;
  return plan;
}

// CBOR passes a path's bytes as they are.
std::string encode(const Confinement& confinement) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(confinement), bytes);
  return bytes;
}

Confinement decode_confinement(std::string_view bytes) {
  return nlohmann::json::from_cbor(bytes).get<Confinement>();
}

Fd enter(const Confinement& confinement) {
  redirect_caches(confinement);
  lower_limit(RLIMIT_FSIZE, confinement.caps.file_bytes);
  lower_limit(RLIMIT_RTPRIO, 0);
  // If memory runs out between two looks of the keeper, Linux kills this process and not the judge.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // Also keeps root from regaining its capabilities by starting a program.
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) throw_errno("giving up privileges");
  const Mechanisms& mechanisms = confinement.mechanisms;
  if (mechanisms.guards_files()) restrict_files(confinement);
  drop_capabilities(mechanisms);
  return mechanisms.seccomp ? restrict_calls(mechanisms) : Fd();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

}  // namespace kassay
