#include "compile/sanitizers.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

std::optional<std::string_view> line_with(std::string_view text, std::string_view mark) {
  const std::size_t found = text.find(mark);
  if (found == std::string_view::npos) return std::nullopt;
  const std::size_t start = text.rfind('\n', found) + 1;
  return text.substr(start, text.find('\n', found) - start);
}

}  // namespace

BuildOptions sanitized(BuildOptions options) {
  options.append({.flags = {"-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g", "-O1"}});
  return options;
}

std::vector<std::string> sanitizer_variables(const Toolchain& toolchain) {
  const fs::path runtime = trim(ask_compiler(toolchain.compiler, "-print-file-name=libasan.so"));
  if (!runtime.is_absolute())
    throw HarnessError("--sanitize needs g++ with its libasan; install that, or set CXX");
  // An arm may keep its workspaces for good, so leaks are no fault.
  return {"LD_PRELOAD=" + runtime.string(), "ASAN_OPTIONS=detect_leaks=0:print_legend=0"};
}

std::optional<Finding> sanitizer_finding(std::string_view output) {
  if (const auto line = line_with(output, ": runtime error: ")) {
    return Finding{"sanitizer.undefined", Severity::error, fmt::format("UBSan reports {}", *line),
                   "the result may change with the compiler, or with its flags"};
  }
  constexpr std::string_view summary = "SUMMARY: AddressSanitizer: ";
  auto line = line_with(output, summary);
  if (!line) return std::nullopt;
  line->remove_prefix(line->find(summary) + summary.size());
  // That is its word for the memory between the tensors, which the worker has marked.
  constexpr std::string_view marked = "use-after-poison";
  return Finding{"sanitizer.address", Severity::error,
                 line->starts_with(marked) ? fmt::format("ASan reports an access outside its tensors at{}",
                                                         line->substr(marked.size()))
                                           : fmt::format("ASan reports {}", *line),
                 "check the bounds, and the lifetime of the memory"};
}

}  // namespace kassay
