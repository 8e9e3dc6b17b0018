#include "device/cuda/tracer.hpp"

#include <cupti_activity.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/files.hpp"
#include "device/cuda/driver.hpp"

namespace kassay {
namespace {

constexpr std::size_t buffer_bytes = 64 << 10;
constexpr std::array traced_kinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                     CUPTI_ACTIVITY_KIND_MEMSET};

struct Cupti {
  void* library;

  KASSAY_SYMBOL(cuptiGetResultString);
  KASSAY_SYMBOL(cuptiActivityRegisterCallbacks);
  KASSAY_SYMBOL(cuptiActivityEnable);
  KASSAY_SYMBOL(cuptiActivityDisable);
  KASSAY_SYMBOL(cuptiActivityFlushAll);
  KASSAY_SYMBOL(cuptiActivityGetNextRecord);
  KASSAY_SYMBOL(cuptiActivityGetNumDroppedRecords);
};

Cupti load_cupti() {
  // The bare name comes first, and finds a copy that PyTorch has loaded: two in one process do not work.
  std::vector<fs::path> folders = {""};
  std::vector<fs::path> toolkits = {environment("CUDA_HOME").value_or("/usr/local/cuda"), "/usr/local/cuda"};
  if (const auto nvcc = find_program("nvcc"))
    toolkits.insert(toolkits.begin(), fs::canonical(*nvcc).parent_path().parent_path());
  for (const fs::path& toolkit : toolkits) {
    for (const char* folder : {"lib64", "extras/CUPTI/lib64", "lib"}) folders.push_back(toolkit / folder);
  }
  for (const int mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW}) {
    for (const fs::path& folder : folders) {
      for (const char* file : {"libcupti.so.13", "libcupti.so.12"}) {
        if (void* library = dlopen((folder / file).c_str(), mode)) return {library};
      }
    }
  }
  throw HarnessError("libcupti.so was found neither on the library path nor in the CUDA toolkit");
}

const Cupti& cupti() {
  static const Cupti api = load_cupti();
  return api;
}

void check(CUptiResult status, std::string_view doing) {
  if (status == CUPTI_SUCCESS) return;
  const char* text = "an unknown error";
  (void)cupti().cuptiGetResultString(status, &text);
  throw HarnessError(fmt::format("{}: {}", doing, text));
}

/// CUPTI's callbacks take no user data, so there is one of these in a process.
struct Inbox {
  std::mutex mutex;
  std::vector<Activity> activities;
  std::size_t dropped = 0;
};

Inbox& inbox() {
  static Inbox the_inbox;
  return the_inbox;
}

// Later versions of these records only add fields at the end.
std::optional<Activity> read_record(const CUpti_Activity* record) {
  const auto timed = [](const auto* fields) {
    return Activity{Activity::Kind::work, fields->start, fields->end};
  };
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
    return timed(reinterpret_cast<const CUpti_ActivityMemcpy5*>(record));
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
    return timed(reinterpret_cast<const CUpti_ActivityMemset4*>(record));
  if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return std::nullopt;
  const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
  const std::string_view kernel_name = kernel->name == nullptr ? "" : kernel->name;
  Activity activity = timed(kernel);
  if (kernel_name == "kassay_mark") activity.kind = Activity::Kind::mark;
  if (kernel_name == "kassay_gate") activity.kind = Activity::Kind::gate;
  return activity;
}

// NOLINTBEGIN(*-no-malloc,*-owning-memory): CUPTI holds the buffer between these two calls.
void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* max_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_bytes));
  *bytes = *buffer == nullptr ? 0 : buffer_bytes;
  *max_records = 0;
}

void CUPTIAPI read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t /*bytes*/, std::size_t used) {
  const std::scoped_lock lock(inbox().mutex);
  for (CUpti_Activity* record = nullptr;
       cupti().cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (const auto activity = read_record(record)) inbox().activities.push_back(*activity);
  }
  std::size_t dropped = 0;
  (void)cupti().cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  inbox().dropped += dropped;
  std::free(buffer);
}
// NOLINTEND(*-no-malloc,*-owning-memory)

}  // namespace

Tracer::Tracer() {
  check(cupti().cuptiActivityRegisterCallbacks(lend_buffer, read_buffer), "starting CUPTI");
}

// NOLINTNEXTLINE(bugprone-exception-escape): only loading CUPTI throws, and the constructor has done that.
Tracer::~Tracer() {
  if (!running_) return;
  for (const auto kind : traced_kinds) (void)cupti().cuptiActivityDisable(kind);
  (void)cupti().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(inbox().mutex);
  inbox().activities.clear();
}

void Tracer::start() {
  if (std::exchange(running_, true)) return;
  for (const auto kind : traced_kinds)
    check(cupti().cuptiActivityEnable(kind), "enabling CUPTI's activity records");
}

void Tracer::stop() {
  if (!std::exchange(running_, false)) return;
  for (const auto kind : traced_kinds)
    check(cupti().cuptiActivityDisable(kind), "disabling CUPTI's activity records");
}

std::vector<Activity> Tracer::take() {
  check(cupti().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "reading CUPTI's activity records");
  const std::scoped_lock lock(inbox().mutex);
  if (const std::size_t dropped = std::exchange(inbox().dropped, 0); dropped > 0) {
    throw HarnessError(fmt::format("CUPTI dropped {} activity records", dropped));
  }
  return std::exchange(inbox().activities, {});
}

}  // namespace kassay
