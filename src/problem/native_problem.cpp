#include "problem/native_problem.hpp"

#include "base/text.hpp"

namespace kassay {

void BuildOptions::append(const BuildOptions& more) {
  flags.insert(flags.end(), more.flags.begin(), more.flags.end());
  includes.insert(includes.end(), more.includes.begin(), more.includes.end());
  libraries.insert(libraries.end(), more.libraries.begin(), more.libraries.end());
}

std::optional<SourceKind> source_kind(const fs::path& path) {
  const std::string ending = lowercase(path.extension().string());
  if (ending == ".cu") return SourceKind::cuda;
  if (ending == ".cpp" || ending == ".cc" || ending == ".cxx") return SourceKind::cpp;
  if (ending == ".so") return SourceKind::library;
  return std::nullopt;
}

bool suits(const fs::path& source, DeviceKind device) {
  return source_kind(source) != (device == DeviceKind::cuda ? SourceKind::cpp : SourceKind::cuda);
}

BuildOptions NativeProblem::options_for(const fs::path& source) const {
  BuildOptions options = build;
  if (const auto own = arms.find(source.filename().string()); own != arms.end()) options.append(own->second);
  return options;
}

}  // namespace kassay
