#include "problem/variation.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace kassay {
namespace {

/// A constant may have been preprocessed by its address or its first values, so it stays as it is.
bool can_be_viewed(const Tensor& tensor) { return tensor.access == Access::input && !tensor.constant; }

std::optional<View> layout_view(const Tensor& tensor, Variation variation) {
  View view{.strides = tensor.dense_strides()};
  std::vector<std::int64_t>& strides = view.strides;
  if (variation == Variation::unaligned) {
    view.offset = 1;
  } else if (variation == Variation::strided && !strides.empty()) {
    for (std::int64_t& stride : strides) stride *= 2;
  } else if (variation == Variation::transposed && strides.size() >= 2) {
    strides.back() = tensor.shape[strides.size() - 2];
    strides[strides.size() - 2] = 1;
  } else {
    return std::nullopt;
  }
  return view;
}

/// Makes the first input that matches another tensor lie where that one does.
void alias_one(Case& sizes, Access of_other) {
  for (std::size_t i = 0; i < sizes.tensors.size(); ++i) {
    Tensor& other = sizes.tensors[i];
    for (Tensor& input : sizes.tensors) {
      if (&input == &other || other.access != of_other || other.constant || !can_be_viewed(input)) continue;
      if (input.dtype != other.dtype || input.shape != other.shape) continue;
      if (of_other == Access::input && input.range != other.range) continue;
      input.view = View{.strides = input.dense_strides(), .host = i};
      if (of_other == Access::output) other.access = Access::in_place;
      return;
    }
  }
}

void broadcast_last(Case& sizes) {
  const auto last = std::find_if(sizes.tensors.rbegin(), sizes.tensors.rend(), [](const Tensor& tensor) {
    return can_be_viewed(tensor) && !tensor.shape.empty() && tensor.shape.front() > 1;
  });
  if (last == sizes.tensors.rend()) return;
  last->view = View{.strides = last->dense_strides()};
  last->view->strides.front() = 0;
}

}  // namespace

Case varied(Case dense, Variation variation) {
  dense.variation = variation;
  bool applies = with_views(dense).has_value();
  const auto dtype = from_name<DType>(name(variation));
  for (Tensor& tensor : dense.tensors) {
    if (variation == Variation::non_finite) applies |= tensor.is_fresh_float();
    if (!dtype || !is_floating(tensor.dtype)) continue;
    applies |= tensor.dtype != *dtype;
    tensor.dtype = *dtype;
  }
  if (!applies) throw UsageError("the problem has no input that could vary so");
  return dense;
}

std::optional<Case> with_views(Case dense) {
  if (!dense.variation || !dense.signature.empty()) return std::nullopt;
  for (Tensor& tensor : dense.tensors) {
    if (can_be_viewed(tensor)) tensor.view = layout_view(tensor, *dense.variation);
  }
  if (dense.variation == Variation::broadcast) broadcast_last(dense);
  if (dense.variation == Variation::aliased) alias_one(dense, Access::input);
  if (dense.variation == Variation::aliased_output) alias_one(dense, Access::output);
  const bool any =
      std::ranges::any_of(dense.tensors, [](const Tensor& tensor) { return tensor.view.has_value(); });
  return any ? std::optional(std::move(dense)) : std::nullopt;
}

}  // namespace kassay
