// The lists of files that a compiler and a linker read, in Make's syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kassay {

/// The prerequisites of the first rule.
[[nodiscard]] std::vector<std::string> compiler_inputs(std::string_view depfile);

/// The static libraries, whose code ends up in the arm. ld writes one to a line, and escapes nothing.
[[nodiscard]] std::vector<std::string> linked_archives(std::string_view depfile);

}  // namespace kassay
