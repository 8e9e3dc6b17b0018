#include "compile/listing.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <sstream>

#include "base/digest.hpp"
#include "compile/build_cache.hpp"
#include "process/process.hpp"

namespace kassay {
namespace {

/// Each command's standard output goes to the file that it is paired with.
using Steps = std::vector<std::pair<std::string, std::vector<std::string>>>;

std::optional<Steps> steps_for(DeviceKind device, const std::string& file) {
  if (device == DeviceKind::cpu) {
    const auto tool = find_program("objdump");
    if (!tool) return std::nullopt;
    return Steps{{"host.s", {*tool, "--disassemble", "--demangle", "--no-show-raw-insn", file}}};
  }
  const auto tool = find_cuda_program("cuobjdump");
  if (!tool) return std::nullopt;
  return Steps{{"extracted.log", {*tool, "--extract-elf", "all", "--extract-ptx", "all", file}},
               {"usage.txt", {*tool, "--dump-resource-usage", file}},
               {"device.sass", {*tool, "--dump-sass", file}}};
}

/// Of the words that look like `REG:32`.
std::map<std::string, std::size_t> figures_in(const std::string& line) {
  std::map<std::string, std::size_t> figures;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    const std::size_t colon = word.find(':');
    std::size_t value = 0;
    if (colon != std::string::npos &&
        std::from_chars(word.data() + colon + 1, word.data() + word.size(), value).ec == std::errc{})
      figures[word.substr(0, colon)] = value;
  }
  return figures;
}

}  // namespace

std::optional<fs::path> listing_of(std::string_view binary, DeviceKind device,
                                   std::optional<Confinement> confinement) {
  fs::path kept = cache_folder() / "builds" / fmt::format("{}.{}", sha256(binary), name(device));
  if (fs::exists(kept)) return kept;
  const std::string file = "arm.bin";
  const auto steps = steps_for(device, file);
  if (!steps) return std::nullopt;

  const TemporaryFolder aside(kept.parent_path());
  write_file(aside.path() / file, binary);
  if (confinement) confinement = for_a_tool_in(aside.path(), *confinement);
  for (auto [output, command] : *steps) {
    command.insert(command.begin(), {"env", "-C", aside.path()});
    const auto fault = run_to_file(command, aside.path() / output, confinement);
    if (fault && fault->find("does not contain device code") != std::string::npos) break;
    if (fault) return std::nullopt;
  }
  fs::remove(aside.path() / file);
  std::error_code taken_by_another_run;
  fs::rename(aside.path(), kept, taken_by_another_run);
  return kept;
}

std::vector<KernelUsage> parse_kernel_usage(std::string_view text) {
  constexpr std::string_view opening = " Function ";
  std::vector<KernelUsage> kernels;
  std::istringstream lines{std::string(text)};
  for (std::string title, line; std::getline(lines, line); title = line) {
    if (!title.starts_with(opening) || !title.ends_with(':')) continue;
    auto figures = figures_in(line);
    if (!figures.contains("REG")) continue;
    kernels.push_back({title.substr(opening.size(), title.size() - opening.size() - 1), figures["REG"],
                       figures["SHARED"], figures["STACK"] + figures["LOCAL"]});
  }
  return kernels;
}

}  // namespace kassay
