#include "compile/build_cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/finding.hpp"
#include "base/text.hpp"
#include "compile/depfile.hpp"
#include "process/process.hpp"

namespace kassay {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// Absent if one of the files is gone.
std::optional<std::string> content_key(std::string recipe, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    const auto bytes = read_file(input);
    if (!bytes) return std::nullopt;
    recipe += fmt::format("\n{} {}", sha256(*bytes), input);
  }
  return sha256(recipe);
}

/// The source is included from a file of ours, so that its name never reaches nvcc's shell.
fs::path write_unit(const Toolchain& toolchain, const fs::path& source, const fs::path& folder) {
  if (source.string().find_first_of("\"\n\r") != std::string::npos) {
    throw UsageError(fmt::format("{}: a source's path cannot hold a quote or a line break", source.string()));
  }
  fs::path unit = folder / (toolchain.language == SourceKind::cuda ? "unit.cu" : "unit.cpp");
  write_file(unit, fmt::format("#include \"{}\"\n", source.string()));
  return unit;
}

void run_compiler(const std::vector<std::string>& command, const fs::path& unit, Seconds timeout,
                  const std::optional<Confinement>& confinement) {
  Process compiler(other_program(command), confinement);
  const Process::Event event = compiler.wait_for_end(timeout);
  if (event == Process::Event::ended && compiler.succeeded()) return;
  std::vector<std::string> lines = lines_of(compiler.first_output());
  std::erase_if(lines,
                [&](const std::string& line) { return line.find(unit.string()) != std::string::npos; });
  if (event == Process::Event::timed_out)
    lines = {"the compiler did not finish within " + format_time(timeout)};
  if (lines.empty() || compiler.exceeded_caps()) lines = {"the compiler " + compiler.ending()};
  throw ArmFailure(
      {.code = "compile.failed",
       .observed = fmt::format("it does not compile:\n{}", fmt::join(lines, "\n")),
       .remedy = "fix the first error; declare any flags, includes and libraries that it needs"});
}

}  // namespace

fs::path cache_folder() {
  if (const auto own = environment("KASSAY_CACHE_DIR")) return fs::absolute(*own);
  if (const auto cache = environment("XDG_CACHE_HOME")) return fs::absolute(*cache) / "kassay";
  if (const auto home = environment("HOME")) return fs::absolute(*home) / ".cache" / "kassay";
  throw HarnessError("there is no HOME to keep the build cache in; set KASSAY_CACHE_DIR");
}

Build build_arm(const Toolchain& toolchain, const fs::path& source, const BuildOptions& options,
                Seconds timeout, std::optional<Confinement> confinement) {
  const fs::path folder = cache_folder() / "builds";
  const fs::path absolute = fs::absolute(source);
  // The user's own flags may hold relative paths, and an unconfined build may hold hidden files.
  const std::string recipe =
      sha256(fmt::format("{}\n{}\n{}\n{}\n{}", toolchain.identity, confinement.has_value(),
                         fmt::join(toolchain.command(options, ""), "\n"), absolute.string(),
                         options.flags.empty() ? "" : fs::current_path().string()));
  const fs::path manifest = folder / (recipe + ".inputs");
  if (const auto listed = read_file(manifest)) {
    const auto key = content_key(recipe, lines_of(*listed));
    if (key && fs::exists(folder / (*key + ".so"))) return {folder / (*key + ".so"), true, lines_of(*listed)};
  }

  const TemporaryFolder scratch(folder);
  const fs::path unit = write_unit(toolchain, absolute, scratch.path());
  const auto aside = [&](const char* file) { return (scratch.path() / file).string(); };
  std::vector<std::string> command = toolchain.command(options, unit);
  command.insert(command.begin(), {"env", "TMPDIR=" + scratch.path().string()});
  if (confinement) confinement = for_a_tool_in(scratch.path(), *confinement);
  run_compiler(command, unit, timeout, confinement);

  std::vector<std::string> inputs = compiler_inputs(read_file(aside("compile.d")).value_or(""));
  const bool traced = std::erase(inputs, unit.string()) > 0 && !inputs.empty();
  std::ranges::copy(linked_archives(read_file(aside("link.d")).value_or("")), std::back_inserter(inputs));
  // Such as a second source file, or an object.
  std::ranges::copy_if(options.flags, std::back_inserter(inputs), [](const std::string& flag) {
    std::error_code ignored;
    return fs::is_regular_file(flag, ignored);
  });

  // A file that changed during the build may not be what the compiler read, so no later run may find this
  // one.
  auto key = content_key(recipe, inputs);
  const auto changed = [&](const std::string& input) {
    return fs::last_write_time(input) > fs::last_write_time(unit);
  };
  if (!traced || !key || std::ranges::any_of(inputs, changed)) key = Secret::random().text();
  const fs::path library = folder / (*key + ".so");
  fs::rename(aside("arm.so"), library);
  write_file(aside("inputs"), fmt::format("{}\n", fmt::join(inputs, "\n")));
  fs::rename(aside("inputs"), manifest);
  return {library, false, inputs};
}

}  // namespace kassay
