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

std::string box_of(const Survey& found, const Tensor& tensor) {
  std::vector<std::string> slices;
  for (std::size_t axis = 0; axis < found.box.size(); ++axis) {
    const auto [least, greatest] = found.box[axis];
    if (least == greatest) {
      slices.push_back(std::to_string(least));
    } else {
      const bool is_whole = least == 0 && greatest + 1 == static_cast<std::size_t>(tensor.shape[axis]);
      slices.push_back(is_whole ? ":" : fmt::format("{}:{}", least, greatest + 1));
    }
  }
  return fmt::format("{}[{}]", tensor.name, fmt::join(slices, ", "));
}

std::string whereabouts(const Survey& found, const Tensor& tensor) {
  const std::size_t elements = tensor.elements();
  std::size_t boxed = 1;
  for (const auto& [least, greatest] : found.box) boxed *= greatest - least + 1;
  if (found.misses == 1) return found.missed.front() + 1 == elements ? ", at the very end" : "";
  if (2 * boxed > elements) return 2 * found.misses > elements ? ", everywhere" : ", scattered everywhere";
  const std::string box = box_of(found, tensor);
  const std::size_t rank = tensor.shape.size();
  const auto columns = static_cast<std::size_t>(tensor.shape.back());
  // Some of a dropped tail may be right by chance.
  const bool is_near_the_end = elements - found.last_miss <= 1 + (found.last_miss - found.missed.front()) / 8;
  if (rank > 1 && found.rows_with_misses == 1) return ", in one row, " + box;
  if (is_near_the_end && 2 * found.missed.front() >= elements) return ", in the tail, " + box;
  if (rank > 1 && found.box.back().second + 1 == columns && 2 * found.box.back().first >= columns)
    return ", in the rows' tails, " + box;
  return ", in " + box;
}

}  // namespace

Finding describe_mismatch(Device& device, const Tensor& tensor, Contrast contrast, const Limits& limits,
                          const std::optional<Override>& rule, std::string_view authority) {
  // The host would take a minute over the largest results, so it reads only where the device found the fault.
  constexpr std::size_t most_elements = 1 << 26;
  const Deviation deviation = device.contrast(contrast, 1).front();
  Window window;
  if (!rule) {
    if (deviation.misses == 0) contrast.limit = deviation.worst * (1 - 1e-9);
    window.first = device.contrast(contrast, 1).front().first_miss();
    window.end = window.first + (deviation.misses == 0 ? 1 : most_elements);
  }
  const Survey found = survey(device, tensor, contrast, rule.value_or(Override{}), limits, window);

  std::string extent;
  if (found.misses == 0) {
    extent =
        fmt::format("the errors are small but everywhere: the RMS error is {:.3g}, over the limit of {:.3g}",
                    rms_of(deviation, tensor.elements()), limits.rms);
  } else {
    const std::size_t misses = rule ? found.misses : deviation.misses;
    extent = fmt::format("{} of {} elements are wrong{}", misses, tensor.elements(),
                         found.misses < misses ? "" : whereabouts(found, tensor));
    if (rule) extent += fmt::format(" (the problem asks for {})", describe(*rule));
  }
  const auto actual_at = [&](std::size_t index) {
    return read_element(device, contrast.actual, contrast.dtype, index);
  };
  const auto show = [&](std::string_view which, std::size_t index) {
    const Element expected =
        read_element(device, contrast.expected, contrast.wide ? DType::float64 : contrast.dtype, index);
    extent += fmt::format("; the {} is {} = {}, where {} has {}", which, subscript(tensor, index),
                          actual_at(index).text, authority, expected.text);
  };
  if (found.misses > 0) show("first", found.missed.front());
  if (found.misses == 0 || found.worst != found.missed.front()) show("worst", found.worst);
  return {
      "output.wrong", Severity::error, extent,
      actual_at(found.worst).is_poison
          ? "that element was never written, or was computed from memory outside the inputs: check the tail"
          : "check the indexing and the arithmetic, and the precision if the two values are close"};
}

}  // namespace kassay
