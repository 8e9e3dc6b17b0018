#include "problem/semantics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kassay {
namespace {

void require_known(const std::string& word, const std::set<std::string>& known, std::string_view key,
                   std::string_view kind) {
  if (known.contains(word)) return;
  throw UsageError(fmt::format(
      "{} names '{}', which is no {}{}", key, word, kind,
      known.empty() ? "" : "; " + suggest(word, std::vector<std::string_view>(known.begin(), known.end()))));
}

}  // namespace

std::optional<Override> Semantics::override_for(const Tensor& output) const {
  if (has_check) return Override{Override::Bound::custom};
  if (const auto own = overrides.find(output.name); own != overrides.end()) return own->second;
  // A bound that is meant for values would let wrong indices through.
  const auto general = overrides.find("");
  return general != overrides.end() && is_floating(output.dtype) ? std::optional(general->second)
                                                                 : std::nullopt;
}

void Semantics::require_fit(const std::vector<Case>& cases) const {
  std::set<std::string> axes;
  std::set<std::string> outputs;
  for (const Case& sizes : cases) {
    for (const Axis& axis : sizes.axes) axes.insert(axis.name);
    for (const Tensor& tensor : sizes.tensors) {
      if (tensor.is_result()) outputs.insert(tensor.name);
      if ((has_check || has_mask) && tensor.is_overwritten()) {
        throw UsageError(fmt::format(
            "the problem's own check or mask needs the inputs as they were, but an arm may overwrite '{}'",
            tensor.name));
      }
    }
  }
  for (const FreeAxis& axis : any_size) require_known(axis.name, axes, "any_size", "axis");
  for (const auto& [output, rule] : overrides) {
    if (has_check)
      throw UsageError("the problem's own check judges every output, so leave out the tolerance");
    if (!output.empty()) require_known(output, outputs, "the tolerance", "output");
  }
}

}  // namespace kassay
