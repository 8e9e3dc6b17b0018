#include "compile/depfile.hpp"

#include <set>
#include <sstream>

namespace kassay {

std::vector<std::string> compiler_inputs(std::string_view depfile) {
  std::vector<std::string> words(1);
  const std::size_t colon = depfile.find(": ");
  std::string_view rest = colon == std::string_view::npos ? "" : depfile.substr(colon + 1);
  while (!rest.empty() && rest.front() != '\n') {
    const std::string_view pair = rest.substr(0, 2);
    const bool escape = pair == "\\ " || pair == "\\#" || pair == "$$";
    const bool continuation = pair == "\\\n";
    if (escape) {
      words.back() += pair.back();
    } else if (continuation || rest.front() == ' ') {
      words.emplace_back();
    } else {
      words.back() += rest.front();
    }
    rest.remove_prefix(escape || continuation ? 2 : 1);
  }
  std::erase(words, "");
  return words;
}

std::vector<std::string> linked_archives(std::string_view depfile) {
  std::set<std::string> archives;
  std::istringstream lines{std::string(depfile)};
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(".a:")) archives.insert(line.substr(0, line.size() - 1));
  }
  return {archives.begin(), archives.end()};
}

}  // namespace kassay
