// What `doctor` and `pitfalls` print.
#pragma once

#include "analyse/fitness.hpp"
#include "analyse/pitfall.hpp"

namespace kassay {

[[nodiscard]] std::string doctor_report(const std::vector<Diagnosis>& diagnoses);
[[nodiscard]] std::string pitfalls_report(const std::vector<Pitfall>& pitfalls);

}  // namespace kassay
