#include "judge/artifacts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "compile/listing.hpp"
#include "judge/contest.hpp"
#include "judge/exhibits.hpp"

namespace kassay {
namespace {

// An autotuner compiles a kernel for each of its choices, and each takes the tool half a second.
constexpr std::size_t most_binaries = 16;
constexpr std::size_t most_files = 256;
constexpr std::size_t most_bytes = 64 << 20;

/// In the order of their names. A candidate may have filled the folder, so links are left out, which could
/// lead to what it cannot read itself.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(folder, ignored))) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (fs::is_regular_file(entry.symlink_status(ignored))) files.push_back(entry.path());
    if (files.size() > most_files) break;
  }
  std::ranges::sort(files);
  return files;
}

/// Absent if it is too large to read.
std::optional<std::string> read_within(const fs::path& file, std::size_t& room) {
  std::error_code error;
  const std::size_t size = fs::file_size(file, error);
  if (error || size > room) return std::nullopt;
  room -= size;
  return read_file(file);
}

std::optional<Exhibit::Kind> kind_of(const fs::path& file) {
  const std::string ending = file.extension();
  if (ending == ".s") return Exhibit::Kind::disassembly;
  if (ending == ".py") return Exhibit::Kind::generated;
  if (ending == ".ptx") return Exhibit::Kind::ptx;
  if (ending == ".cubin") return Exhibit::Kind::cubin;
  if (ending == ".sass") return Exhibit::Kind::sass;
  return std::nullopt;
}

void exhibit_folder(Entrant& arm, const fs::path& folder, DeviceKind device,
                    const std::optional<Confinement>& confinement) {
  const std::string origin =
      is_python(arm.facts.source) ? whole_path(arm.facts.source).string() : arm.facts.source;
  const std::vector<fs::path> files = files_in(folder);
  std::size_t room = most_bytes;
  std::size_t binaries = 0;
  bool is_whole = files.size() <= most_files;
  for (const fs::path& file : files) {
    const auto bytes = read_within(file, room);
    is_whole &= bytes.has_value();
    if (!bytes) continue;
    if (const auto kind = kind_of(file))
      exhibit_bytes(arm.provenance, *kind, origin, file.filename(), *bytes);
    if (file.extension() != ".so" && file.extension() != ".cubin") continue;
    is_whole &= ++binaries <= most_binaries;
    if (binaries > most_binaries) continue;
    for (KernelUsage& kernel : exhibit_binary(arm.provenance, origin, file, *bytes, device, confinement)) {
      if (std::ranges::count(arm.facts.kernels, kernel) == 0) arm.facts.kernels.push_back(std::move(kernel));
    }
  }
  if (is_whole) return;
  arm.provenance.note_lack(
      fmt::format("some of the code of {}: at most {} files and {} are kept, and {} files are disassembled",
                  arm.facts.name, most_files, format_bytes(most_bytes), most_binaries));
}

}  // namespace

std::vector<KernelUsage> exhibit_binary(Provenance& provenance, const std::string& origin,
                                        const fs::path& file, std::string_view binary, DeviceKind device,
                                        const std::optional<Confinement>& confinement) {
  if (binary.size() > most_stored_bytes) {
    provenance.note_lack(fmt::format("the machine code of {}, which is over {}", file.filename().string(),
                                     format_bytes(most_stored_bytes)));
    return {};
  }
  const auto listing = listing_of(binary, device, confinement);
  if (!listing) {
    provenance.note_lack(device == DeviceKind::cpu
                             ? "a disassembly, since objdump is missing or failed"
                             : "SASS, and the registers of kernels, since cuobjdump is missing or failed");
    return {};
  }
  std::vector<KernelUsage> kernels;
  std::size_t room = most_bytes;
  for (const fs::path& part : files_in(*listing)) {
    auto bytes = read_within(part, room);
    if (!bytes) {
      provenance.note_lack(fmt::format("a part of the machine code of {}, which is over {} as text",
                                       file.filename().string(), format_bytes(most_bytes)));
    } else if (part.filename() == "usage.txt") {
      kernels = parse_kernel_usage(*bytes);
    } else if (const auto kind = kind_of(part)) {
      exhibit_bytes(provenance, *kind, origin, file.filename().string() + part.extension().string(),
                    std::move(*bytes));
    }
  }
  if (device == DeviceKind::cuda) provenance.note_lack("which of an arm's kernels its timed calls launched");
  return kernels;
}

void exhibit_generated(Entrant& arm, DeviceKind device) {
  constexpr Seconds patience{60};
  const auto confinement = arm.worker().confinement();
  const auto note = [&](std::string_view message) {
    const std::string_view cause = trim(message);
    arm.provenance.note_lack(fmt::format("the code that was generated for {}: {}", arm.facts.name,
                                         cause.substr(cause.rfind('\n') + 1)));
  };
  try {
    const TemporaryFolder folder(confinement ? confinement->scratch : cache_folder() / "scratch");
    (void)arm.worker().ask(Inquire{folder.path()}, patience);
    exhibit_folder(arm, folder.path(), device, confinement);
  } catch (const ArmFailure& failure) {
    note(failure.what());
  } catch (const std::runtime_error& error) {  // a candidate can also spoil the folder
    note(error.what());
  }
  if (device == DeviceKind::cuda)
    arm.provenance.note_lack("the machine code of kernels that Inductor, CuPy or a library loaded");
}

}  // namespace kassay
