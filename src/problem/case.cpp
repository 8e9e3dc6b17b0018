#include "problem/case.hpp"

namespace kassay {

std::size_t Tensor::elements() const {
  std::size_t count = 1;
  for (const std::int64_t size : shape) count *= static_cast<std::size_t>(size);
  return count;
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
