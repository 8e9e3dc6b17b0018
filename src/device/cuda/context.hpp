#pragma once

#include <array>

#include "device/cuda/driver.hpp"

namespace kassay {

struct Grid {
  std::size_t blocks = 1;
  std::size_t calls = 1;
  std::size_t strips = 1;
  unsigned threads = 1;
};

/// A GPU's primary context, which the CUDA runtime and PyTorch use too, with kassay's own kernels loaded.
class Context {
 public:
  explicit Context(int index);

  [[nodiscard]] CUdevice device() const { return device_; }
  [[nodiscard]] int attribute(CUdevice_attribute which) const;
  [[nodiscard]] CUfunction kernel(const char* kernel_name) const;

  /// Enough blocks to fill the GPU, each thread striding over `items` of each call.
  [[nodiscard]] Grid grid_for(std::size_t items, std::size_t calls = 1) const;

  /// An arm may have left another context current.
  void make_current() const;

 private:
  CUdevice device_ = 0;
  /// Never released: an arm's libraries use it until the process ends.
  CUcontext context_ = nullptr;
  Module module_;
  std::size_t multiprocessors_ = 0;
};

/// Waits for every stream of the current context.
void synchronize();

/// On the legacy default stream. The arguments must have the kernel's own types.
template <class... Arguments>
void launch(CUfunction kernel, const Grid& grid, Arguments... arguments) {
  std::array<void*, sizeof...(Arguments) + 1> pointers = {&arguments...};
  check(driver().cuLaunchKernel(kernel, static_cast<unsigned>(grid.blocks), static_cast<unsigned>(grid.calls),
                                static_cast<unsigned>(grid.strips), grid.threads, 1, 1, 0, nullptr,
                                pointers.data(), nullptr),
        "launching one of kassay's kernels");
}

}  // namespace kassay
