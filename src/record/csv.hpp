// The record's tables of raw figures.
#pragma once

#include <string>
#include <string_view>

#include "analyse/evidence.hpp"

namespace kassay {

/// Quoted, and kept from being read as a formula by a spreadsheet.
[[nodiscard]] std::string csv_text(std::string_view text);

[[nodiscard]] std::string samples_csv(const Evidence& evidence);
[[nodiscard]] std::string scores_csv(const Evidence& evidence);

/// Each puts the rows into evidence that lacks them, and throws a std::exception at one that does not fit.
void read_samples(std::string_view csv, Evidence& evidence);
void read_scores(std::string_view csv, Evidence& evidence);

}  // namespace kassay
