// How fast are the operations that the judge runs around every timed call?
//
//   build/bin/kassay-bulk-operations [cpu | cuda]
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "device/device.hpp"

namespace kassay {
namespace {

constexpr std::size_t bytes = 256 << 20;

/// Bytes read and written in a second, as the best of five trials.
double rate(Device& device, std::size_t traffic, const std::function<void()>& operation) {
  Seconds best = Seconds::max();
  for (int trial = 0; trial < 5; ++trial) {
    const Stopwatch watch;
    operation();
    device.finish();
    best = std::min<Seconds>(best, watch.elapsed());
  }
  return static_cast<double>(traffic) / best.count();
}

void print_rates(Device& device) {
  const auto first = device.allocate(bytes, Placement::sealed);
  const auto second = device.allocate(bytes, Placement::sealed);
  const Strip one{first->data(), bytes};
  const Strip other{second->data(), bytes};
  const double copying = rate(device, 2 * bytes, [&] { device.copy(other, one, 1); });
  const auto print = [&](const std::string& title, std::size_t traffic,
                         const std::function<void()>& operation) {
    const double found = rate(device, traffic, operation);
    fmt::print("| {} | {} | {:.0f}% |\n", title, format_rate(found, "B"), 100 * found / copying);
  };

  fmt::print("| {}, {} a tensor | traffic | of a copy's |\n|---|---|---|\n", device.info().name,
             format_bytes(bytes));
  print("seal", 2 * bytes, [&] { device.copy(other, one, 1); });
  print("checksum", bytes, [&] { (void)device.checksums(std::vector{one}, 1, 1); });
  for (const DType dtype : {DType::float32, DType::bfloat16, DType::float16}) {
    const auto fill = [&](const Strip& strip, std::uint64_t seed) {
      device.fill(strip, dtype, {}, std::vector{seed});
    };
    const Contrast contrast{one, other, dtype, false, bytes / size_of(dtype), /*scale=*/1, /*limit=*/100};
    print(fmt::format("refill, {}", name(dtype)), bytes, [&] { fill(one, 1); });
    fill(other, 1);
    print(fmt::format("compare, {}, equal bits", name(dtype)), 2 * bytes,
          [&] { (void)device.contrast(contrast, 1); });
    fill(other, 2);
    print(fmt::format("compare, {}, other bits", name(dtype)), 2 * bytes,
          [&] { (void)device.contrast(contrast, 1); });
  }
}

}  // namespace
}  // namespace kassay

int main(int argc, char** argv) try {
  using namespace kassay;
  const DeviceKind usual = why_no_gpu() ? DeviceKind::cpu : DeviceKind::cuda;
  print_rates(*open_device({argc > 1 ? from_name<DeviceKind>(argv[1]).value() : usual}));
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  return 1;
}
