// The operations that the judge runs around every timed call, vectorised for the CPU.
#pragma once

#include "device/operations.hpp"

namespace kassay {

void fill_on_host(std::byte* data, std::size_t bytes, DType dtype, Distribution values, std::uint64_t seed);
[[nodiscard]] std::uint64_t checksum_on_host(const std::byte* data, std::size_t bytes, std::uint64_t key);
[[nodiscard]] Deviation contrast_on_host(const Contrast& contrast, std::size_t call);

}  // namespace kassay
