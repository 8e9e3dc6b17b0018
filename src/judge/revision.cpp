#include "judge/revision.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "compile/build_cache.hpp"
#include "process/process.hpp"

namespace kassay {

fs::path file_at_revision(const std::string& spec) {
  std::error_code ignored;
  const std::size_t colon = spec.find(':');
  if (colon == std::string::npos || fs::exists(spec, ignored)) return spec;

  const fs::path trees = cache_folder() / "trees";
  const TemporaryFolder aside(trees);
  const fs::path output = aside.path() / "output";
  const auto run = [&](const std::vector<std::string>& command) {
    if (const auto failure = run_to_file(command, output))
      throw UsageError(fmt::format("'{}' is neither a file nor one at a git revision: {}", spec, *failure));
  };
  const auto ask_git = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"git", "rev-parse"});
    run(words);
    const std::string line = read_file(output).value();
    return line.substr(0, line.size() - 1);
  };
  (void)ask_git({"--verify", "--end-of-options", spec});
  const std::string tree = ask_git({"--verify", "--end-of-options", spec.substr(0, colon) + "^{tree}"});
  fs::path inside = spec.substr(colon + 1);
  if (*inside.begin() == "." || *inside.begin() == "..") inside = ask_git({"--show-prefix"}) / inside;

  if (!fs::exists(trees / tree)) {
    const fs::path unpacked = aside.path() / "tree";
    fs::create_directory(unpacked);
    run({"git", "-C", ask_git({"--show-toplevel"}), "archive", "--output", aside.path() / "tree.tar", tree});
    run({"tar", "-xf", aside.path() / "tree.tar", "-C", unpacked});
    fs::rename(unpacked, trees / tree, ignored);  // another run may have been quicker
  }
  return (trees / tree / inside).lexically_normal();
}

}  // namespace kassay
