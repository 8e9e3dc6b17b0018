#include <fmt/format.h>

#include <algorithm>

#include "device/cuda/buffers.hpp"
#include "device/cuda/context.hpp"
#include "device/cuda/cuda.hpp"
#include "device/cuda/kernels.hpp"

namespace kassay {
namespace {

constexpr std::size_t access_bytes = 16;

DeviceInfo describe(const Context& context, int index) {
  std::array<char, 256> model{};
  check(driver().cuDeviceGetName(model.data(), model.size(), context.device()), "reading the GPU's name");
  int version = 0;
  check(driver().cuDriverGetVersion(&version), "reading the driver's version");
  return {
      .id = {DeviceKind::cuda, index},
      .name = model.data(),
      .cache_bytes = static_cast<std::size_t>(context.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)),
      .architecture = fmt::format("sm_{}{}", context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                  context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
      .driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10)};
}

class CudaDevice : public Device {
 public:
  explicit CudaDevice(int index) : context_(index), info_(describe(context_, index)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(driver().cuMemGetInfo(&free, &total), "reading the GPU's free memory");
    return free;
  }

  std::unique_ptr<Buffer> allocate(std::size_t bytes, Placement placement) override {
    return allocate_on_gpu(context_.device(), bytes, placement);
  }

  void fill(const Strip& strip, DType dtype, const Distribution& values,
            std::span<const std::uint64_t> seeds) override {
    Seeds each{};
    std::ranges::copy(seeds, std::begin(each.of_call));
    launch(fill_, grid_over(strip, seeds.size()), strip, dtype, values, each);
  }

  void set(const Strip& strip, std::size_t calls, std::byte value) override {
    launch(set_, grid_over(strip, calls), strip, value);
  }

  void copy(const Strip& to, const Strip& from, std::size_t calls) override {
    launch(copy_, grid_over(from, calls), to, from);
  }

  void convert(const Conversion& conversion) override {
    launch(convert_, context_.grid_for(conversion.elements), conversion);
  }

  void rewrite(const Rewrite& rewrite) override {
    launch(rewrite_, context_.grid_for(rewrite.elements), rewrite);
  }

  std::vector<std::uint64_t> checksums(std::span<const Strip> strips, std::size_t calls,
                                       std::uint64_t key) override {
    std::vector<std::uint64_t> sums(strips.size());
    for (std::size_t first = 0; first < strips.size(); first += strips_per_launch) {
      const auto part = strips.subspan(first, std::min(strips_per_launch, strips.size() - first));
      Strips each{};
      std::ranges::copy(part, std::begin(each.each));
      Grid grid = grid_over(std::ranges::max(part, {}, &Strip::bytes), calls);
      grid.strips = part.size();
      gather(std::span(sums).subspan(first, part.size()), checksum_, grid, each, key);
    }
    return sums;
  }

  std::vector<Deviation> contrast(const Contrast& contrast, std::size_t calls) override {
    std::vector<Deviation> deviations(calls);
    gather(std::span(deviations), contrast_, grid_over(contrast.expected, calls), contrast);
    return deviations;
  }

  void download(std::span<std::byte> host, const std::byte* from) override {
    check(driver().cuMemcpyDtoH(host.data(), address_of(from), host.size()), "copying from the GPU");
  }

  void upload(std::byte* to, std::span<const std::byte> host) override {
    check(driver().cuMemcpyHtoD(address_of(to), host.data(), host.size()), "copying to the GPU");
  }

  void finish() override { synchronize(); }

 private:
  [[nodiscard]] Grid grid_over(const Strip& strip, std::size_t calls) const {
    return context_.grid_for(strip.bytes / access_bytes, calls);
  }

  /// Runs a kernel that accumulates into zeroed results, which are its last argument.
  template <class Result, class... Arguments>
  void gather(std::span<Result> results, CUfunction kernel, const Grid& grid, const Arguments&... arguments) {
    check(driver().cuMemsetD8(address_of(results_->data()), 0, results.size_bytes()), "clearing GPU memory");
    launch(kernel, grid, arguments..., results_->data());
    download(std::as_writable_bytes(results), results_->data());
  }

  Context context_;
  DeviceInfo info_;
  std::unique_ptr<Buffer> results_ =
      allocate_on_gpu(context_.device(), max_calls_per_turn * sizeof(Deviation), Placement::sealed);
  CUfunction fill_ = context_.kernel("kassay_fill");
  CUfunction set_ = context_.kernel("kassay_set");
  CUfunction copy_ = context_.kernel("kassay_copy");
  CUfunction convert_ = context_.kernel("kassay_convert");
  CUfunction rewrite_ = context_.kernel("kassay_rewrite");
  CUfunction checksum_ = context_.kernel("kassay_checksum");
  CUfunction contrast_ = context_.kernel("kassay_contrast");
};

}  // namespace

std::unique_ptr<Device> open_cuda_device(int index) { return std::make_unique<CudaDevice>(index); }

}  // namespace kassay
