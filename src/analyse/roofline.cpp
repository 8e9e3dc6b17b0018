#include "analyse/roofline.hpp"

#include <algorithm>

namespace kassay {
namespace {

std::size_t traffic_of(const Case& sizes, CacheState cache, std::size_t cache_bytes) {
  std::size_t read = 0;
  for (const Tensor& tensor : sizes.tensors) read += tensor.is_read() ? tensor.bytes() : 0;
  const std::size_t written = sizes.result_bytes();
  // What is written to a clean cache stays there until after the call.
  return read + written - (cache == CacheState::cold ? std::min(written, cache_bytes) : 0);
}

/// A hot case gets the rate of the next smaller footprint that was measured, or of any larger one.
double bandwidth_for(std::size_t footprint, CacheState cache, const std::vector<Bandwidth>& levels) {
  double rate = 0;
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    rate = std::max(rate, level->bytes_per_s);
    if (cache != CacheState::hot || level->footprint_bytes <= footprint) break;
  }
  return rate;
}

}  // namespace

Roofline roofline_of(const Case& sizes, CacheState cache, std::size_t cache_bytes, const Ceilings& ceilings) {
  Roofline roofline{.traffic_bytes = traffic_of(sizes, cache, cache_bytes),
                    .bytes_per_s = bandwidth_for(sizes.bytes(), cache, ceilings.bandwidths),
                    .floor = ceilings.launch_floor};
  for (const Arithmetic& peak : ceilings.arithmetic) {
    if (peak.precision == sizes.working_precision()) roofline.flops_per_s = peak.flops_per_s;
  }
  const auto raise_to = [&](Bound bound, double work, double rate) {
    if (rate <= 0 || Seconds(work / rate) <= roofline.floor) return;
    roofline.bound = bound;
    roofline.floor = Seconds(work / rate);
  };
  raise_to(Bound::memory, static_cast<double>(roofline.traffic_bytes), roofline.bytes_per_s);
  raise_to(Bound::arithmetic, sizes.flops.value_or(0), roofline.flops_per_s.value_or(0));
  return roofline;
}

}  // namespace kassay
