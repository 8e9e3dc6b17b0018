#include "problem/family.hpp"

#include <algorithm>

namespace kassay {

Spread spread_of(Family family) {
  switch (family) {
    case Family::small: return {0.1};
    case Family::unit: return {1};
    case Family::large: return {3};
    case Family::splice: return {3, Pattern::odd_blocks};
    case Family::splice_complement: return {3, Pattern::even_blocks};
    case Family::sparse: return {1, Pattern::sparse};
    case Family::tiny: return {0.01};
    case Family::huge: return {30};
    default: return {};
  }
}

bool varies(Family family, const Tensor& tensor) {
  if (family == Family::own || !tensor.is_fresh_float()) return false;
  const double reach = 3 * spread_of(family).scale;  // the few values beyond it are clamped
  return !tensor.range || (tensor.range->low <= -reach && tensor.range->high >= reach);
}

bool is_owed(Family family, const Case& sizes) {
  if (family != Family::tiny && family != Family::huge) return true;
  return std::ranges::none_of(sizes.tensors,
                              [&](const Tensor& tensor) { return varies(family, tensor) && !tensor.range; });
}

std::string place_of(const Case& sizes, Family family) {
  return sizes.name + ", " + std::string(name(family)) + " inputs";
}

}  // namespace kassay
