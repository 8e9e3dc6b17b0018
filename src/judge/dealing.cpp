#include "judge/dealing.hpp"

#include <limits>

#include "device/elements.hpp"

namespace kassay {
namespace {

/// Only a few, so that most of a reduction's results stay finite.
void plant_non_finite(Device& device, const Rewrite& tensor) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::uint64_t bits = tensor.seed;
  for (const double value : {std::numeric_limits<double>::quiet_NaN(), infinity, -infinity}) {
    bits = mix64(bits + golden_ratio);
    visit(tensor.dtype, [&]<class T>(T element) {
      element = narrowed<T>(value);
      device.upload(tensor.data + bits % tensor.elements * sizeof(T), std::as_bytes(std::span(&element, 1)));
    });
  }
}

}  // namespace

void deal_inputs(InputSource& source, const Arena& arena, std::span<const std::uint64_t> seeds,
                 const Dealing& dealing) {
  source.fill(arena, seeds, dealing.family);
  Device& device = arena.device();
  for (std::size_t i = 0; i < arena.sizes().tensors.size(); ++i) {
    const Tensor& tensor = arena.sizes().tensors[i];
    for (std::size_t slot = 0; slot < seeds.size() && tensor.is_fresh_float() && tensor.elements() > 0;
         ++slot) {
      Rewrite rewrite = arena.rewrite_of(i, slot, mix64(seeds[slot] + i));
      if (varies(dealing.family, tensor) && (tensor.range || dealing.rounding != Rounding{})) {
        rewrite.rounding = dealing.rounding;
        device.rewrite(rewrite);
      }
      if (dealing.coarsened) {
        rewrite.rounding = {.kept_bits = mantissa_bits(*dealing.coarsened)};
        device.rewrite(rewrite);
      }
      if (arena.sizes().variation == Variation::non_finite) plant_non_finite(device, rewrite);
    }
  }
}

}  // namespace kassay
