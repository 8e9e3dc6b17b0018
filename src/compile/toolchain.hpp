#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"
#include "problem/native_problem.hpp"

namespace kassay {

/// A compiler, with the flags that every arm gets.
struct Toolchain {
  SourceKind language = SourceKind::cpp;
  fs::path compiler;
  /// One line, for the record.
  std::string version;
  std::vector<std::string> flags;
  /// All else that can change the code: full versions, the CPU that `-march=native` means, the environment.
  std::string identity;

  /// Leaves arm.so beside `unit`, with what it was made from in compile.d and link.d.
  [[nodiscard]] std::vector<std::string> command(const BuildOptions& options, const fs::path& unit) const;
};

/// What the compiler prints for this one option.
[[nodiscard]] std::string ask_compiler(const fs::path& compiler, const std::string& option);

/// Beside nvcc, or else on PATH.
[[nodiscard]] std::optional<fs::path> find_cuda_program(const std::string& program);

/// nvcc for a GPU and the C++ compiler for the CPU. Throws a HarnessError that says what to install.
[[nodiscard]] Toolchain find_toolchain(const DeviceInfo& device);

}  // namespace kassay
