#include "problem/case.hpp"

#include <algorithm>

namespace kassay {

std::size_t Tensor::elements() const {
  std::size_t count = 1;
  for (const std::int64_t size : shape) count *= static_cast<std::size_t>(size);
  return count;
}

std::vector<std::int64_t> Tensor::dense_strides() const {
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

std::size_t Tensor::bytes() const {
  if (!view || elements() == 0) return elements() * size_of(dtype);
  std::int64_t last = view->offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) last += (shape[axis] - 1) * view->strides[axis];
  return static_cast<std::size_t>(last + 1) * size_of(dtype);
}

std::optional<Precision> Case::working_precision() const {
  std::optional<Precision> coarsest;
  for (const Tensor& tensor : tensors) {
    if (is_floating(tensor.dtype))
      coarsest = std::max({coarsest, allowed_precision(), std::optional(precision_of(tensor.dtype))});
  }
  return coarsest;
}

std::size_t Case::bytes() const {
  std::size_t total = 0;
  for (const Tensor& tensor : tensors) total += tensor.bytes();
  return total;
}

std::size_t Case::result_bytes() const {
  std::size_t total = 0;
  for (const Tensor& tensor : tensors) total += tensor.is_result() ? tensor.bytes() : 0;
  return total;
}

std::vector<Tensor> Case::results() const {
  std::vector<Tensor> checked = tensors;
  std::erase_if(checked, [](const Tensor& tensor) { return !tensor.is_result(); });
  return checked;
}

Case widened(Case narrow) {
  for (Tensor& tensor : narrow.tensors) {
    if (is_floating(tensor.dtype)) tensor.dtype = DType::float64;
  }
  return narrow;
}

}  // namespace kassay
