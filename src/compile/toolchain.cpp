#include "compile/toolchain.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "process/process.hpp"

namespace kassay {
namespace {

std::string version_of(const fs::path& compiler) { return ask_compiler(compiler, "--version"); }

/// nvcc splits a list option's value at commas, and hands a linker's option to a shell as it is.
std::string as_one_value(SourceKind language, const std::string& value) {
  if (language != SourceKind::cuda) return value;
  if (value.find_first_of("\"\\") != std::string::npos)
    throw UsageError(fmt::format("nvcc cannot take the quote or backslash in '{}'; leave it out", value));
  return '"' + value + '"';
}

std::string line_from(const std::string& text, std::size_t start) {
  return start == std::string::npos ? "" : text.substr(start, text.find('\n', start) - start);
}

Toolchain cpp_toolchain(const DeviceInfo& device) {
  const std::string wanted = environment("CXX").value_or("c++");
  const auto compiler = find_program(wanted);
  if (!compiler)
    throw HarnessError(fmt::format("the C++ compiler '{}' was not found; install g++ or set CXX", wanted));
  const std::string version = version_of(*compiler);
  return {.language = SourceKind::cpp,
          .compiler = *compiler,
          .version = line_from(version, 0),
          .flags = {"-std=c++20", "-O3", "-march=native", "-pthread", "-fPIC"},
          .identity = version + device.name + device.architecture};
}

std::optional<fs::path> find_nvcc() {
  if (auto compiler = find_program(environment("CUDACXX").value_or("nvcc"))) return compiler;
  return find_program(environment("CUDA_HOME").value_or("/usr/local/cuda") + "/bin/nvcc");
}

Toolchain cuda_toolchain(const DeviceInfo& device) {
  const auto compiler = find_nvcc();
  if (!compiler)
    throw HarnessError("nvcc was not found; install the CUDA toolkit, and put it on PATH or set CUDACXX");
  const fs::path toolkit = fs::canonical(*compiler).parent_path().parent_path();
  const std::string version = version_of(*compiler);
  const auto host_compiler = find_program("gcc");

  // From Hopper on, the "a" target adds the chip's own instructions, such as wgmma.
  std::string target = device.architecture.substr(std::string_view("sm_").size());
  if (std::stoi(target) >= 90) target += 'a';
  return {
      .language = SourceKind::cuda,
      .compiler = *compiler,
      .version = "nvcc " + line_from(version, version.find("release")),
      .flags = {"-std=c++20", "-O3", fmt::format("-gencode=arch=compute_{0},code=sm_{0}", target),
                fmt::format("-gencode=arch=compute_{0},code=compute_{0}", target),  // the PTX, for the record
                "-Xcompiler=-fPIC", "-Xlinker",
                as_one_value(SourceKind::cuda, "-rpath=" + (toolkit / "lib64").string())},
      .identity = version + (host_compiler ? version_of(*host_compiler) : "")};
}

}  // namespace

std::vector<std::string> Toolchain::command(const BuildOptions& options, const fs::path& unit) const {
  if (language == SourceKind::cuda && unit.string().find(',') != std::string::npos)
    throw UsageError("nvcc cannot work in a folder whose path has a comma; set KASSAY_CACHE_DIR to another");
  std::vector<std::string> words = {compiler};
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  std::vector<fs::path> paths = options.includes;
  paths.push_back(install_prefix() / "include");
  for (const fs::path& folder : paths) words.push_back("-I" + as_one_value(language, fs::absolute(folder)));
  // A missing library then fails the build, with the linker's message, and not the load.
  words.insert(words.end(), {"-shared", "-Xlinker", "--no-undefined", unit});
  const auto beside = [&](const char* file) { return (unit.parent_path() / file).string(); };
  words.insert(words.end(), {"-o", beside("arm.so"), "-MD", "-MF", beside("compile.d"), "-Xlinker",
                             as_one_value(language, "--dependency-file=" + beside("link.d"))});
  for (const std::string& library : options.libraries) {
    const bool is_path = library.find('/') != std::string::npos;
    words.push_back(is_path ? fs::absolute(library).string() : "-l" + library);
    if (is_path)
      words.insert(
          words.end(),
          {"-Xlinker", as_one_value(language, "-rpath=" + fs::absolute(library).parent_path().string())});
  }
  for (const std::string& word : words) {
    // nvcc hands its arguments to a shell, inside double quotes.
    if (language == SourceKind::cuda && word.find_first_of("$`") != std::string::npos) {
      throw UsageError(
          fmt::format("nvcc would run the $ or ` in '{}' as a shell command; leave it out", word));
    }
  }
  return words;
}

std::string ask_compiler(const fs::path& compiler, const std::string& option) {
  Process process(other_program({compiler, option}));
  if (process.wait_for_end(std::chrono::seconds(60)) != Process::Event::ended || !process.succeeded()) {
    throw HarnessError(
        fmt::format("`{} {}` {}: {}", compiler.string(), option, process.ending(), process.last_output()));
  }
  return process.first_output();
}

std::optional<fs::path> find_cuda_program(const std::string& program) {
  const auto compiler = find_nvcc();
  auto found = compiler ? find_program(fs::canonical(*compiler).parent_path() / program) : std::nullopt;
  return found ? found : find_program(program);
}

Toolchain find_toolchain(const DeviceInfo& device) {
  Toolchain toolchain = device.id.kind == DeviceKind::cuda ? cuda_toolchain(device) : cpp_toolchain(device);
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "NVCC_PREPEND_FLAGS",
                               "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    toolchain.identity += fmt::format("\n{}={}", variable, environment(variable).value_or(""));
  }
  return toolchain;
}

}  // namespace kassay
