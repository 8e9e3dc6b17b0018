// The evidence apart from its samples, as a record stores it. With samples.csv it gives every verdict again.
#pragma once

#include <string>
#include <string_view>

#include "analyse/evidence.hpp"

namespace kassay {

[[nodiscard]] std::string evidence_json(const Evidence& evidence);

/// Throws a std::exception unless the text is such evidence, with an entry for each arm wherever one is due.
[[nodiscard]] Evidence parse_evidence(std::string_view text);

[[nodiscard]] std::string ceilings_json(const Ceilings& ceilings);
[[nodiscard]] std::optional<Ceilings> parse_ceilings(std::string_view text);

}  // namespace kassay
