// Reads a record, and finds out whether it is consistent. That says nothing of who made it.
#pragma once

#include <string>
#include <vector>

#include "analyse/result.hpp"
#include "base/files.hpp"

namespace kassay {

struct Verification {
  /// Each names a file. The rest of this is empty unless there are none.
  std::vector<std::string> faults;
  Evidence evidence;
  std::vector<CandidateResult> candidates;
  std::size_t files = 0;
};

/// Checks every hash, and works out each verdict again from the raw samples. Changes nothing. Throws a
/// UsageError if the folder is no record, or is one of a later format.
[[nodiscard]] Verification verify_record(const fs::path& record);

}  // namespace kassay
