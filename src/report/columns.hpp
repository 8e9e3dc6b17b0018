#pragma once

#include <string>
#include <vector>

namespace kassay {

using Row = std::vector<std::string>;

/// Aligns the rows, of which the first is the header. A column that is empty below the header is left out.
[[nodiscard]] std::string in_columns(const std::vector<Row>& rows);

}  // namespace kassay
