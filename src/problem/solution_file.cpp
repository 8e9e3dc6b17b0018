#include "problem/solution_file.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "confine/confinement.hpp"

namespace kassay {
namespace {

// The worker rejects a solution past these.
constexpr std::size_t most_bytes = 16 << 20;
constexpr std::size_t most_sources = 1000;

std::string text_at(const nlohmann::json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// A candidate chooses the name, so it must not bring any other file of the user's into the record.
bool is_source_in(const fs::path& folder, const fs::path& file) {
  std::error_code error;
  const fs::path real = fs::canonical(file, error);
  return !error && is_within(real, fs::canonical(folder)) && fs::is_regular_file(real) &&
         fs::file_size(real) <= most_bytes;
}

}  // namespace

SolutionOutline outline_of_solution(const fs::path& file) {
  SolutionOutline outline;
  std::error_code error;
  if (lowercase(file.extension().string()) != ".json" || fs::file_size(file, error) > most_bytes)
    return outline;
  const auto solution =
      nlohmann::json::parse(read_file(file).value_or(""), nullptr, /*allow_exceptions=*/false);
  if (std::string title = text_at(solution, "name"); !title.empty()) outline.name = std::move(title);
  const auto sources = solution.find("sources");
  if (sources == solution.end() || sources->size() > most_sources) return outline;
  const fs::path folder = fs::absolute(file).parent_path();
  for (const nlohmann::json& source : *sources) {
    const fs::path loose = folder / text_at(source, "path");
    if (text_at(source, "content").empty() && is_source_in(folder, loose))
      outline.loose_sources.push_back(loose);
  }
  return outline;
}

}  // namespace kassay
