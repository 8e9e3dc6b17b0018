#include "judge/exhibits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "problem/expression.hpp"
#include "problem/solution_file.hpp"

namespace kassay {
namespace {

bool has_source(const Provenance& provenance, const fs::path& file) {
  return std::ranges::any_of(provenance.exhibits, [origin = whole_path(file)](const Exhibit& one) {
    return one.kind == Exhibit::Kind::source && one.origin == origin;
  });
}

/// The toolchain's version stands for these. CUDA's toolkit has its files under targets/ARCH-linux, wherever
/// it lies.
bool is_of_the_system(std::string_view path) {
  constexpr auto folders = names("/usr/include/", "/usr/lib", "/lib", "/usr/local/cuda");
  return std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); }) ||
         path.find("-linux/include/") != std::string_view::npos ||
         path.find("-linux/lib/") != std::string_view::npos;
}

}  // namespace

void exhibit_bytes(Provenance& provenance, Exhibit::Kind kind, const std::string& origin, std::string title,
                   std::string bytes) {
  Exhibit exhibit{.kind = kind, .origin = origin, .sha256 = sha256(bytes)};
  if (bytes.size() > most_stored_bytes) {
    provenance.note_lack(
        fmt::format("a copy of {}, which is over {}", title, format_bytes(most_stored_bytes)));
    return provenance.add(std::move(exhibit));
  }
  constexpr std::size_t longest_title = 100;
  title.erase(0, title.size() - std::min(title.size(), longest_title));
  std::ranges::replace_if(
      title, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
  exhibit.stored_as = fmt::format("{}/{}-{}", kind == Exhibit::Kind::source ? "sources" : "artifacts",
                                  exhibit.sha256.substr(0, 8), title);
  exhibit.bytes = std::move(bytes);
  provenance.add(std::move(exhibit));
}

void exhibit_source(Provenance& provenance, const fs::path& file) {
  if (has_source(provenance, file)) return;
  if (auto bytes = read_file(file))
    exhibit_bytes(provenance, Exhibit::Kind::source, whole_path(file), file.filename(), std::move(*bytes));
}

std::vector<fs::path> changed_sources(const Provenance& provenance) {
  std::vector<fs::path> changed;
  for (const Exhibit& one : provenance.exhibits) {
    if (one.kind == Exhibit::Kind::source && sha256(read_file(one.origin).value_or("")) != one.sha256)
      changed.emplace_back(one.origin);
  }
  return changed;
}

void exhibit_inputs(Provenance& provenance, const Build& build) {
  const fs::path own_headers = install_prefix() / "include";
  for (const std::string& input : build.inputs) {
    const fs::path path = whole_path(input);
    if (!is_of_the_system(path.string()) && !is_within(path, own_headers)) exhibit_source(provenance, path);
  }
}

void exhibit_python(Provenance& provenance, const fs::path& file) {
  if (has_source(provenance, file)) return;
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
