#include "judge/exhibits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "problem/expression.hpp"
#include "problem/solution_file.hpp"
#include "process/process.hpp"

namespace kassay {
namespace {

/// A pickle may hold a model's weights.
constexpr std::size_t most_stored_bytes = 16 << 20;

void note_lack(Provenance& provenance, const std::string& lack) {
  if (std::ranges::count(provenance.lacks, lack) == 0) provenance.lacks.push_back(lack);
}

bool has(const Provenance& provenance, Exhibit::Kind kind, const fs::path& origin) {
  return std::ranges::any_of(provenance.exhibits,
                             [&](const Exhibit& one) { return one.kind == kind && one.origin == origin; });
}

void add(Provenance& provenance, Exhibit::Kind kind, const fs::path& origin, std::string bytes) {
  Exhibit exhibit{.kind = kind, .origin = origin, .sha256 = sha256(bytes)};
  std::string title = origin.filename().string().substr(0, 100);
  std::ranges::replace_if(
      title, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
  if (bytes.size() > most_stored_bytes) {
    note_lack(provenance, fmt::format("a copy of {}, which is over {}", origin.filename().string(),
                                      format_bytes(most_stored_bytes)));
  } else {
    const bool is_source = kind == Exhibit::Kind::source;
    exhibit.stored_as = fmt::format("{}/{}-{}{}", is_source ? "sources" : "artifacts",
                                    exhibit.sha256.substr(0, 8), title, is_source ? "" : ".s");
    exhibit.bytes = std::move(bytes);
  }
  provenance.exhibits.push_back(std::move(exhibit));
}

fs::path whole_path(const fs::path& file) { return fs::absolute(file).lexically_normal(); }

/// The toolchain's version stands for these. CUDA's toolkit has its files under targets/ARCH-linux, wherever
/// it lies.
bool is_of_the_system(std::string_view path) {
  constexpr auto folders = names("/usr/include/", "/usr/lib", "/lib", "/usr/local/cuda");
  return std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); }) ||
         path.find("-linux/include/") != std::string_view::npos ||
         path.find("-linux/lib/") != std::string_view::npos;
}

/// Kept beside the build, so that a warm run starts no program for it.
std::optional<std::string> disassembly_of(const fs::path& library) {
  const fs::path kept = fs::path(library).replace_extension(".s");
  if (auto text = read_file(kept)) return text;
  const TemporaryFolder aside(library.parent_path());
  const fs::path made = aside.path() / "arm.s";
  if (run_to_file({"objdump", "--disassemble", "--demangle", "--no-show-raw-insn", library}, made))
    return std::nullopt;
  fs::rename(made, kept);
  return read_file(kept);
}

}  // namespace

void exhibit_source(Provenance& provenance, const fs::path& file) {
  if (has(provenance, Exhibit::Kind::source, whole_path(file))) return;
  if (auto bytes = read_file(file))
    add(provenance, Exhibit::Kind::source, whole_path(file), std::move(*bytes));
}

void exhibit_build(Provenance& provenance, const fs::path& source, const Build& build, DeviceKind device) {
  const fs::path own_headers = install_prefix() / "include";
  for (const std::string& input : build.inputs) {
    const fs::path path = whole_path(input);
    if (!is_of_the_system(path.string()) && !is_within(path, own_headers)) exhibit_source(provenance, path);
  }
  if (device == DeviceKind::cuda) return note_lack(provenance, "the PTX and SASS of the arms");
  if (source_kind(source) == SourceKind::library ||
      has(provenance, Exhibit::Kind::disassembly, whole_path(source)))
    return;
  if (auto text = disassembly_of(build.library))
    return add(provenance, Exhibit::Kind::disassembly, whole_path(source), std::move(*text));
  note_lack(provenance, "the disassembly of the arms, since objdump is missing or failed");
}

void exhibit_python(Provenance& provenance, const fs::path& file) {
  note_lack(provenance, "the code that Triton, Inductor and extensions generated");
  if (has(provenance, Exhibit::Kind::source, whole_path(file))) return;
  exhibit_source(provenance, file);
  for (const fs::path& source : outline_of_solution(file).loose_sources) exhibit_source(provenance, source);
  if (lowercase(file.extension().string()) != ".py") return;
  std::istringstream lines(read_file(file).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream words(line);
    std::string word;
    if (!(words >> word) || (word != "import" && word != "from")) continue;
    while (words >> word && word != "import") {
      const fs::path neighbour = file.parent_path() / (word + ".py");
      std::error_code ignored;
      if (is_identifier(word) && fs::is_regular_file(neighbour, ignored))
        exhibit_python(provenance, neighbour);
    }
  }
}

}  // namespace kassay
