#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kassay {

namespace fs = std::filesystem;

/// Absent if the file cannot be read.
[[nodiscard]] std::optional<std::string> read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);

/// Absolute and without dots; links stay.
[[nodiscard]] inline fs::path whole_path(const fs::path& file) {
  return fs::absolute(file).lexically_normal();
}

/// Whether its file system has less room than a compiler may need. One that fails removes its files, so a
/// disk that has stopped it seldom reads as full.
[[nodiscard]] bool is_nearly_full(const fs::path& folder);

/// Absent if unset or empty.
[[nodiscard]] std::optional<std::string> environment(const char* variable);

/// A name without a slash is looked up on PATH.
[[nodiscard]] std::optional<fs::path> find_program(const std::string& program);

/// The folder that holds `bin/` and `include/`, in a build tree and an installation alike.
[[nodiscard]] fs::path install_prefix();

/// A new folder that is removed with this object, unless it was renamed first.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace kassay
