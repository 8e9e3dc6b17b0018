// Names and messages come from candidates, and stay text in every format.
#pragma once

#include <string>
#include <string_view>

namespace kassay {

/// For the content and the quoted attributes of HTML and XML.
[[nodiscard]] std::string xml_text(std::string_view text);

/// One line that GitHub shows as it is, with no link, mention or markup.
[[nodiscard]] std::string markdown_text(std::string_view text);

}  // namespace kassay
