// The object that --json prints and that a record stores. docs/results.md is its reference.
#pragma once

#include <map>

#include "analyse/fitness.hpp"
#include "analyse/pitfall.hpp"
#include "base/files.hpp"

namespace kassay {

[[nodiscard]] std::string result_json(const Evidence& evidence,
                                      const std::vector<CandidateResult>& candidates, const fs::path& record);

[[nodiscard]] std::string confirmation_json(const std::vector<Confirmation>& candidates,
                                            const fs::path& folder);
[[nodiscard]] std::string verification_json(const std::vector<std::string>& faults);
[[nodiscard]] std::string manifest_json(int format, const std::map<std::string, std::string>& hashes);

/// In place of a result, when the run could not be done.
[[nodiscard]] std::string error_json(std::string_view message);

[[nodiscard]] std::string doctor_json(const std::vector<Diagnosis>& diagnoses);
[[nodiscard]] std::string pitfalls_json(const std::vector<Pitfall>& pitfalls);

}  // namespace kassay
