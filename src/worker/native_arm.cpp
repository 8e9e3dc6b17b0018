#include "worker/native_arm.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "kassay/abi.h"

namespace kassay {
namespace {

/// Under AddressSanitizer, makes it report or allow accesses to these bytes; otherwise does nothing.
void mark_for_asan(const char* function, const std::byte* start, std::size_t bytes) {
  const auto mark = reinterpret_cast<void (*)(const void*, std::size_t)>(dlsym(RTLD_DEFAULT, function));
  if (mark != nullptr) mark(start, bytes);
}

class NativeArm : public Arm {
 public:
  explicit NativeArm(decltype(&kassay_kernel) kernel) : kernel_(kernel) {}

  void bind(const Case& sizes, const Workspace& workspace) override {
    sizes_ = sizes;
    workspace_ = workspace;
    mark_for_asan("__asan_poison_memory_region", workspace.base, workspace.layout.sweep_offset());
    axes_.clear();
    scalars_.clear();
    tensors_.clear();
    strides_.clear();
    stride_pointers_.clear();
    precision_ = sizes.precision ? name(*sizes.precision) : "";
    for (const Tensor& tensor : sizes_.tensors)
      strides_.push_back(tensor.view ? tensor.view->strides : tensor.dense_strides());
    for (const auto& strides : strides_) stride_pointers_.push_back(strides.data());
    for (const Axis& axis : sizes_.axes) axes_.push_back({axis.name.c_str(), axis.size});
    for (const Scalar& scalar : sizes_.scalars) {
      scalars_.push_back(
          {scalar.name.c_str(), scalar.real, scalar.integer, static_cast<std::int32_t>(scalar.dtype)});
    }
    for (std::size_t slot = 0; slot < workspace.layout.slots; ++slot) {
      for (std::size_t i = 0; i < sizes_.tensors.size(); ++i) {
        const Tensor& tensor = sizes_.tensors[i];
        const View view = tensor.view.value_or(View{});
        mark_for_asan("__asan_unpoison_memory_region", workspace.tensor(slot, i), tensor.bytes());
        tensors_.push_back(
            {.name = tensor.name.c_str(),
             .data = workspace.tensor(slot, view.host.value_or(i)) + view.offset * size_of(tensor.dtype),
             .shape = tensor.shape.data(),
             .rank = static_cast<std::int32_t>(tensor.shape.size()),
             .dtype = static_cast<std::int32_t>(tensor.dtype),
             .access = (tensor.is_read() ? KASSAY_READ : 0) | (tensor.is_result() ? KASSAY_WRITE : 0)});
      }
    }
  }

  void unbind() override {
    mark_for_asan("__asan_unpoison_memory_region", workspace_.base, workspace_.layout.sweep_offset());
  }

  void call(std::size_t slot, void* stream) override {
    const kassay_call arguments{.size = sizeof(kassay_call),
                                .tensors = &tensors_[slot * sizes_.tensors.size()],
                                .tensor_count = sizes_.tensors.size(),
                                .axes = axes_.data(),
                                .axis_count = axes_.size(),
                                .scalars = scalars_.data(),
                                .scalar_count = scalars_.size(),
                                .stream = stream,
                                .error = error_.data(),
                                .error_capacity = error_.size() - 1,
                                .strides = stride_pointers_.data(),
                                .precision = precision_.c_str()};
    if (const std::int32_t status = kernel_(&arguments); status != 0) {
      throw std::runtime_error(error_[0] != '\0' ? error_.data()
                                                 : fmt::format("the kernel returned {}", status));
    }
  }

 private:
  decltype(&kassay_kernel) kernel_;
  Case sizes_;
  Workspace workspace_;
  std::vector<kassay_axis> axes_;
  std::vector<kassay_scalar> scalars_;
  /// Slot after slot.
  std::vector<kassay_tensor> tensors_;
  std::vector<std::vector<std::int64_t>> strides_;
  std::vector<const std::int64_t*> stride_pointers_;
  std::string precision_;
  std::array<char, 2048> error_{};
};

}  // namespace

std::unique_ptr<Arm> load_native_arm(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  const auto version = reinterpret_cast<decltype(&kassay_abi_version)>(dlsym(handle, "kassay_abi_version"));
  const auto kernel = reinterpret_cast<decltype(&kassay_kernel)>(dlsym(handle, "kassay_kernel"));
  if (version == nullptr || kernel == nullptr) {
    throw std::runtime_error(
        "it defines no kernel: include <kassay/kernel.hpp> and write KASSAY_KERNEL(call) { ... }");
  }
  if (version() != KASSAY_ABI_VERSION) {
    throw std::runtime_error(fmt::format("it was built for kernel ABI {}, and this kassay speaks {}",
                                         version(), KASSAY_ABI_VERSION));
  }
  return std::make_unique<NativeArm>(kernel);
}

}  // namespace kassay
