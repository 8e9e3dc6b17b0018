#include "report/markup.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kassay {

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
    // The two characters that are valid in UTF-8 and not in XML.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
  }
  return escaped;
}

std::string markdown_text(std::string_view text) {
  // A code span, since escapes do not stop GitHub from linking addresses and mentions.
  std::string line = one_line(text);
  std::ranges::replace(line, '`', '\'');
  std::string span = "`";
  for (const char letter : line) span += letter == '|' ? "\\|" : std::string(1, letter);
  return line.empty() ? "" : span + '`';
}

}  // namespace kassay
