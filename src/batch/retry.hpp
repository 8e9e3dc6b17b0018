// Whether a run's outcome is the candidate's own, or may be the doing of its group or of the machine.
#pragma once

#include "analyse/evidence.hpp"

namespace kassay {

enum class Attempt {
  /// Beside other candidates, which may have held the memory or the cores that this one needed.
  in_company,
  first_alone,
  /// Alone, after an outcome that was in doubt.
  last,
};

/// Whether the evidence of one candidate should be set aside, and the candidate be judged again, alone.
[[nodiscard]] bool is_in_doubt(const Evidence& evidence, Attempt attempt);

/// Present if the candidate is out only because kassay's own part of its worker failed.
[[nodiscard]] std::optional<std::string> harness_fault_in(const Evidence& evidence);

}  // namespace kassay
