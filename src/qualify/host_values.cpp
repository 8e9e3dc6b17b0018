#include "qualify/host_values.hpp"

#include <cstring>

#include "device/elements.hpp"

namespace kassay {

HostValues::HostValues(Device& device, const Strip& strip, DType dtype, std::size_t first, std::size_t count)
    : width_(size_of(dtype)), bytes_(count * width_), values_(count) {
  if (count == 0) return;
  device.download(bytes_, strip.at(0) + first * width_);
  visit(dtype, [&]<class T>(T element) {
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<void*>(&element), &bytes_[i * sizeof(T)], sizeof(T));
      values_[i] = static_cast<double>(element);
    }
  });
}

std::vector<double> sample_of(Device& device, const Strip& strip, DType dtype, std::uint64_t seed) {
  constexpr std::size_t pieces = 32;
  constexpr std::size_t piece = 2048;
  const std::size_t elements = strip.bytes / size_of(dtype);
  if (elements <= pieces * piece) return HostValues(device, strip, dtype, 0, elements).values();
  std::vector<double> sample;
  const std::size_t part = elements / pieces;
  for (std::size_t i = 0; i < pieces; ++i) {
    const HostValues read(device, strip, dtype, i * part + mix64(seed + i) % (part - piece + 1), piece);
    sample.insert(sample.end(), read.values().begin(), read.values().end());
  }
  return sample;
}

}  // namespace kassay
