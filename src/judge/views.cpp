#include "judge/views.hpp"

#include <cstring>

namespace kassay {
namespace {

std::size_t position_of(const Tensor& tensor, std::size_t flat) {
  auto place = static_cast<std::size_t>(tensor.view->offset);
  for (std::size_t axis = tensor.shape.size(); axis-- > 0;) {
    const auto size = static_cast<std::size_t>(tensor.shape[axis]);
    place += flat % size * static_cast<std::size_t>(tensor.view->strides[axis]);
    flat /= size;
  }
  return place;
}

void scatter(Device& device, const Tensor& tensor, const Strip& dense, const Strip& viewed) {
  std::vector<std::byte> values(dense.bytes);
  std::vector<std::byte> storage(viewed.bytes, std::byte{0xFF});
  device.download(values, dense.at(0));
  const std::size_t width = size_of(tensor.dtype);
  const std::size_t elements = tensor.elements();
  for (std::size_t i = 0; i < elements; ++i)
    std::memcpy(&storage[position_of(tensor, i) * width], &values[i * width], width);
  for (std::size_t i = 0; i < elements; ++i)
    std::memcpy(&values[i * width], &storage[position_of(tensor, i) * width], width);
  device.upload(dense.at(0), values);
  device.upload(viewed.at(0), storage);
}

}  // namespace

void arrange_views(const Arena& dense, const Arena& views) {
  Device& device = dense.device();
  for (std::size_t i = 0; i < dense.sizes().tensors.size(); ++i) {
    const Tensor& tensor = views.sizes().tensors[i];
    if (!dense.sizes().tensors[i].is_read() || tensor.elements() == 0) continue;
    if (!tensor.view) {
      device.copy(views.strip(i), dense.strip(i), 1);
    } else if (const auto host = tensor.view->host; !host) {
      scatter(device, tensor, dense.strip(i), views.strip(i));
    } else if (dense.sizes().tensors[*host].is_read()) {
      device.copy(dense.strip(i), dense.strip(*host), 1);
    } else {
      device.copy(views.strip(*host), dense.strip(i), 1);
    }
  }
}

}  // namespace kassay
