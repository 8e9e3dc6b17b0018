#include "confine/landlock.hpp"

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "base/errors.hpp"

namespace kassay {
namespace {

// The kernel's interface is spelled out, because the headers of a build are often older than the kernel.
using Rights = std::uint64_t;
constexpr Rights write_file = 1U << 1U;
constexpr Rights read_file = 1U << 2U;
constexpr Rights remove_entry = 3U << 4U;
constexpr Rights make_device = (1U << 6U) | (1U << 11U);
constexpr Rights make_folder = 1U << 7U;
constexpr Rights make_file = 1U << 8U;
constexpr Rights make_socket_pipe_or_link = (3U << 9U) | (1U << 12U);
constexpr Rights move_between_folders = 1U << 13U;
constexpr Rights truncate_file = 1U << 14U;
constexpr Rights connect_to_socket = 1U << 16U;
constexpr std::uint64_t scope_abstract_sockets_and_signals = 3;

constexpr Rights use_file = read_file | write_file | truncate_file;
constexpr Rights use_folder =
    use_file | remove_entry | make_folder | make_file | make_socket_pipe_or_link | move_between_folders;

struct RulesetAttributes {
  Rights files = 0;
  Rights network = 0;
  std::uint64_t scopes = 0;
};

struct [[gnu::packed]] PathRule {
  Rights allowed = 0;
  std::int32_t descriptor = -1;
};

/// Listing a folder is not restricted: Python has to list the problem's, and that right would extend to all
/// that lies in it. Running a program takes the right to read it.
class Ruleset {
 public:
  explicit Ruleset(const Mechanisms& mechanisms) {
    if (!mechanisms.guards_truncation()) handled_ &= ~truncate_file;
    // Never granted, which leaves the sockets that the confined processes have made themselves.
    if (mechanisms.scopes_sockets()) handled_ |= connect_to_socket;
    const RulesetAttributes attributes{
        .files = handled_, .scopes = mechanisms.scopes_signals() ? scope_abstract_sockets_and_signals : 0};
    rules_ = Fd(static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof(attributes), 0)));
    if (!rules_) throw_errno("making a Landlock ruleset");
  }

  /// What is absent gets no rule, and a symbolic link's rule says nothing about its target.
  void allow(const fs::path& path, Rights rights) const {
    allow(Fd(open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)).get(), rights);
  }

  void allow(int descriptor, Rights rights) const {
    constexpr int path_beneath = 1;
    const PathRule rule{rights & handled_, descriptor};
    // A refused rule, as for a mounted namespace file, only leaves that path closed.
    if (descriptor >= 0) syscall(SYS_landlock_add_rule, rules_.get(), path_beneath, &rule, 0);
  }

  void enforce() const {
    if (syscall(SYS_landlock_restrict_self, rules_.get(), 0) != 0) throw_errno("entering Landlock");
  }

 private:
  Rights handled_ = use_folder | make_device;
  Fd rules_;
};

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
    entries.push_back(*entry);
  }
  return entries;
}

void find_records(const fs::path& folder, int depth, std::set<fs::path>& found) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : entries_of(folder)) {
    if (entry.is_symlink(ignored) || !entry.is_directory(ignored)) continue;
    const auto holds = [&](const char* file) { return fs::exists(entry.path() / file, ignored); };
    if (entry.path().filename() == "kassay-records" || (holds("result.json") && holds("samples.csv"))) {
      found.insert(entry.path());
    } else if (depth > 1) {
      find_records(entry.path(), depth - 1, found);
    }
  }
}

/// Landlock can only grant, so each folder on the way to a hidden path is granted entry by entry.
void allow_reading_around(const Ruleset& rules, const std::set<fs::path>& hidden) {
  std::set<fs::path> on_the_way;
  for (const fs::path& path : hidden) {
    std::vector<fs::path> above;
    for (fs::path folder = path; folder.has_relative_path();) above.push_back(folder = folder.parent_path());
    if (std::ranges::none_of(above, [&](const fs::path& folder) { return hidden.contains(folder); })) {
      on_the_way.insert(above.begin(), above.end());
    }
  }
  for (const fs::path& folder : on_the_way) {
    for (const fs::path& entry : entries_of(folder)) {
      if (!hidden.contains(entry) && !on_the_way.contains(entry)) rules.allow(entry, read_file);
    }
  }
}

void allow_devices(const Ruleset& rules, bool gpu) {
  const std::set<std::string> harmless = {"null", "zero", "full", "random", "urandom"};
  for (const fs::path& entry : entries_of("/dev")) {
    const std::string name = entry.filename();
    const bool is_gpu = name.starts_with("nvidia") || name == "dxg";  // the latter under WSL
    if (harmless.contains(name) || (gpu && is_gpu)) rules.allow(entry, use_file);
  }
}

}  // namespace

int landlock_abi() {
  constexpr unsigned ask_version = 1;
  return std::max(0, static_cast<int>(syscall(SYS_landlock_create_ruleset, nullptr, 0, ask_version)));
}

void restrict_files(const Confinement& confinement) {
  // Enough for `--out runs/7`, and quick also in a home folder.
  constexpr int record_depth = 2;
  std::set<fs::path> hidden(confinement.hidden.begin(), confinement.hidden.end());
  for (const fs::path& place : confinement.record_places) find_records(place, record_depth, hidden);
  const Ruleset rules(confinement.mechanisms);

  // Semaphores, and so Python's process pools, need this shared folder, as parts of CUDA do.
  const fs::path shared = "/dev/shm";
  const auto lies_there = [&](const fs::path& path) { return is_within(path, shared); };
  if (std::ranges::none_of(hidden, lies_there)) {
    rules.allow(shared, use_file | make_file | remove_entry);
    hidden.insert("/dev");
  } else {
    for (const fs::path& entry : entries_of("/dev")) {
      if (entry != shared) hidden.insert(entry);
    }
  }
  allow_reading_around(rules, hidden);
  allow_devices(rules, confinement.gpu);
  rules.allow(confinement.scratch, use_folder);
  rules.allow(confinement.cache, use_folder);

  // NVIDIA's driver does not start unless it can name its threads, and the CPU device resets the peak memory.
  // These descriptors stay open: /proc would otherwise be free to make new inodes, which have no rule.
  for (const char* own : {"/proc/self/task", "/proc/self/clear_refs"}) {
    rules.allow(open(own, O_PATH | O_CLOEXEC), use_file);
  }
  rules.enforce();
}

}  // namespace kassay
