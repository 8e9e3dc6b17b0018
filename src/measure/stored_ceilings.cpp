#include "measure/stored_ceilings.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "compile/build_cache.hpp"
#include "record/evidence_json.hpp"

namespace kassay {
namespace {

fs::path file_for(const DeviceInfo& device) {
  const std::string identity = fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", KASSAY_VERSION, device.id.text(),
                                           device.name, device.architecture, device.driver.value_or(""),
                                           device.cache_bytes, device.cores.value_or(0));
  return cache_folder() / "ceilings" / (sha256(identity) + ".json");
}

}  // namespace

std::optional<Ceilings> ceilings_of(Device& device) {
  const fs::path file = file_for(device.info());
  std::optional<Ceilings> kept = parse_ceilings(read_file(file).value_or(""));
  std::error_code ignored;
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(file, ignored);
  // A busy machine's figures spare the runs that follow at once, and are then tried again.
  if (kept && (!kept->were_disturbed || age < std::chrono::minutes(10))) return kept;
  return renew_ceilings(device);
}

std::optional<Ceilings> renew_ceilings(Device& device) {
  std::optional<Ceilings> ceilings = device.measure_ceilings();
  if (!ceilings) return ceilings;
  const fs::path file = file_for(device.info());
  fs::create_directories(file.parent_path());
  const TemporaryFolder aside(file.parent_path());
  write_file(aside.path() / "new", ceilings_json(*ceilings));
  fs::rename(aside.path() / "new", file);
  return ceilings;
}

}  // namespace kassay
