#include "confine/caps.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <thread>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

std::optional<std::size_t> number_after(std::string_view key, const std::string& text) {
  const std::size_t at = text.find(key);
  std::size_t value = 0;
  if (at != std::string::npos && std::istringstream(text.substr(at + key.size(), 40)) >> value) return value;
  return std::nullopt;
}

std::vector<fs::path> members_of(int group) {
  std::vector<fs::path> members;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error); !error && entry != end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename();
    int pid = 0;
    std::from_chars(name.data(), name.data() + name.size(), pid);
    if (pid > 0 && getpgid(pid) == group) members.push_back(entry->path());
  }
  return members;
}

/// A process whose first thread has ended shows its memory only under the others.
std::optional<std::size_t> memory_bytes(const fs::path& process, const char* file, std::string_view key) {
  std::error_code error;
  for (fs::directory_iterator task(process / "task", error); !error && task != end(task);
       task.increment(error)) {
    if (const auto kibibytes = number_after(key, read_file(task->path() / file).value_or(""))) {
      return *kibibytes << 10U;
    }
  }
  return std::nullopt;
}

}  // namespace

Caps caps_for_this_machine() {
  const std::size_t cores = std::thread::hardware_concurrency();
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const auto granted = number_after("", read_file("/sys/fs/cgroup/memory.max").value_or(""));
  return {.memory_bytes = std::min(installed, granted.value_or(installed)) / 4 * 3,
          .processes = 256 + 8 * cores,
          .threads = 4096 + 128 * cores,
          .file_bytes = std::size_t{16} << 30U};
}

std::optional<Excess> find_excess(const Caps& caps, int group) {
  const std::vector<fs::path> members = members_of(group);
  if (members.size() > caps.processes) return Excess::processes;
  std::size_t threads = 0;
  std::size_t resident = 0;
  for (const fs::path& member : members) {
    threads += number_after("\nThreads:", read_file(member / "status").value_or("")).value_or(0);
    resident += memory_bytes(member, "status", "\nVmRSS:").value_or(0);
  }
  if (threads > caps.threads) return Excess::threads;
  if (resident <= caps.memory_bytes) return std::nullopt;

  // That sum counts a page once for each process that shares it. The exact one is slow to get.
  std::size_t own = 0;
  for (const fs::path& member : members) {
    const auto share = memory_bytes(member, "smaps_rollup", "\nPss:");
    own += share ? *share : memory_bytes(member, "status", "\nVmRSS:").value_or(0);
  }
  return own > caps.memory_bytes ? std::optional(Excess::memory) : std::nullopt;
}

std::string describe(Excess excess, const Caps& caps) {
  switch (excess) {
    case Excess::memory:
      return fmt::format("held more than {} of host memory", format_bytes(caps.memory_bytes));
    case Excess::processes: return fmt::format("ran more than {} processes", caps.processes);
    default: return fmt::format("ran more than {} threads", caps.threads);
  }
}

}  // namespace kassay
