// The low-bit probe. A tolerance cannot tell a lower precision from an unlucky order of summation, so this
// asks another question: when only the low bits of the inputs change, does the result follow?
#pragma once

#include <map>

#include "qualify/examiner.hpp"
#include "qualify/slope.hpp"

namespace kassay {

class Probe {
 public:
  explicit Probe(Examiner& examiner);

  /// Why the probe cannot be used in this case; absent if it can.
  [[nodiscard]] std::optional<std::string> obstacle();

  /// Whether the arm loses bits that the working precision has. `coarsened` rounds its inputs first.
  [[nodiscard]] bool catches(const Entrant& arm, std::optional<Precision> coarsened = std::nullopt);

  /// For an arm that it catches. Absent if no lower precision explains the arm, which is then simply wrong.
  [[nodiscard]] std::optional<Finding> diagnose(const Entrant& arm);

 private:
  /// For each output, a sample of the change in its values; empty for those that are not probed.
  using Changes = std::vector<std::vector<double>>;

  [[nodiscard]] Changes change_in(Precision precision, std::optional<Precision> coarsened,
                                  const std::function<Changes(std::uint64_t draw)>& values);
  [[nodiscard]] Changes sample(const Results& results, const std::vector<Tensor>& outputs) const;
  [[nodiscard]] const Changes& exact_change(Precision precision);
  [[nodiscard]] std::vector<Slope> slopes(const Entrant& arm, Precision precision,
                                          std::optional<Precision> coarsened);
  [[nodiscard]] std::optional<std::string> find_obstacle();

  Examiner* examiner_;
  std::optional<Precision> working_;
  std::optional<Family> family_;
  /// Several, where one gives too few values.
  std::size_t draws_;
  std::map<Precision, Changes> exact_changes_;
  std::optional<std::optional<std::string>> obstacle_;
};

}  // namespace kassay
