#include "qualify/mismatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace kassay {
namespace {

struct Element {
  std::string text;
  bool is_poison = false;
};

Element read_element(Device& device, const Strip& strip, DType dtype, std::size_t index) {
  return visit(dtype, [&]<class T>(T value) {
    const auto bytes = std::as_writable_bytes(std::span(&value, 1));
    device.download(bytes, strip.at(0) + index * sizeof(T));
    if constexpr (std::is_integral_v<T>) {
      return Element{fmt::format("{}", value)};
    } else {
      const bool is_poison = std::ranges::count(bytes, std::byte{0xFF}) == sizeof(T);
      return Element{
          is_poison ? "nan"
                    : fmt::format("{:.{}g}", static_cast<double>(value), dtype == DType::float64 ? 16 : 9),
          is_poison};
    }
  });
}

std::string subscript(const Tensor& tensor, std::size_t flat) {
  std::vector<std::size_t> indices(tensor.shape.size());
  for (std::size_t axis = indices.size(); axis-- > 0;) {
    const auto size = static_cast<std::size_t>(tensor.shape[axis]);
    indices[axis] = flat % size;
    flat /= size;
  }
  return indices.empty() ? tensor.name : fmt::format("{}[{}]", tensor.name, fmt::join(indices, ", "));
}

}  // namespace

Finding describe_mismatch(Device& device, const Tensor& tensor, Contrast contrast, const Deviation& deviation,
                          const Limits& limits, std::string_view authority) {
  std::size_t index = deviation.first_miss();
  std::string extent =
      fmt::format("{} of {} elements are wrong; the first", deviation.misses, tensor.elements());
  if (deviation.misses == 0) {
    contrast.limit = deviation.worst * (1 - 1e-9);
    index = device.contrast(contrast, 1).front().first_miss();
    extent = fmt::format("the RMS error is {:.3g}, over the limit of {:.3g}; the worst element",
                         rms_of(deviation, tensor.elements()), limits.rms);
  }
  const Element actual = read_element(device, contrast.actual, contrast.dtype, index);
  const Element expected =
      read_element(device, contrast.expected, contrast.wide ? DType::float64 : contrast.dtype, index);
  return {
      "output.wrong", Severity::error,
      fmt::format("{} is {} = {}, where {} has {}", extent, subscript(tensor, index), actual.text, authority,
                  expected.text),
      actual.is_poison
          ? "that element was never written, or was computed from memory outside the inputs: check the tail"
          : "check the indexing and the arithmetic, and the precision if the two values are close"};
}

}  // namespace kassay
