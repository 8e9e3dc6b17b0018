#pragma once

#include <exception>
#include <string>
#include <utility>

#include "base/names.hpp"

namespace kassay {

enum class Severity { error, warning, note };
constexpr auto names_of(Severity /*tag*/) { return names("error", "warning", "note"); }

/// A coded observation. `observed` may quote a candidate's own text, so whoever shows it must escape it.
struct Finding {
  std::string code;
  Severity severity = Severity::error;
  std::string observed;
  std::string remedy;

  bool operator==(const Finding&) const = default;
};

/// Carries an arm's failure up to the code that knows the arm's role, and so what the failure means.
class ArmFailure : public std::exception {
 public:
  explicit ArmFailure(Finding finding) : finding_(std::move(finding)) {}

  [[nodiscard]] const char* what() const noexcept override { return finding_.observed.c_str(); }
  [[nodiscard]] const Finding& finding() const { return finding_; }

 private:
  Finding finding_;
};

}  // namespace kassay
