// What a native arm or oracle includes:
//
//   KASSAY_KERNEL(call) {
//     const float* x = call.input<float>("x");
//     float* y = call.output<float>("y");
//     relu<<<blocks, threads, 0, call.stream()>>>(x, y, call.axis("n"));
//   }
//
// Every accessor checks the name and the type, and throws a message that kassay reports.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "kassay/abi.h"
#include "kassay/floats.hpp"

// Declared, not included: CUDA's headers for these cost a second of compile time that most kernels need not
// pay. NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,cert-dcl*)
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct CUstream_st;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,cert-dcl*)

namespace kassay {
namespace detail {

template <class T, class... Any>
inline constexpr bool is_one_of = (std::is_same_v<T, Any> || ...);

template <class T>
constexpr kassay_dtype dtype_of() {
  if constexpr (is_one_of<T, double, float>) {
    return sizeof(T) == 8 ? KASSAY_FLOAT64 : KASSAY_FLOAT32;
  } else if constexpr (is_one_of<T, Float16, __half>) {
    return KASSAY_FLOAT16;
  } else if constexpr (is_one_of<T, BFloat16, __nv_bfloat16>) {
    return KASSAY_BFLOAT16;
  } else if constexpr (is_one_of<T, Float8E4M3, __nv_fp8_e4m3>) {
    return KASSAY_FLOAT8_E4M3;
  } else if constexpr (is_one_of<T, Float8E5M2, __nv_fp8_e5m2>) {
    return KASSAY_FLOAT8_E5M2;
  } else if constexpr (std::is_same_v<T, bool>) {
    return KASSAY_BOOL;
  } else {
    static_assert(std::is_integral_v<T>,
                  "no kassay dtype has this type; ask for <void> and cast the pointer");
    constexpr int width = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
    return static_cast<kassay_dtype>((std::is_signed_v<T> ? KASSAY_INT8 : KASSAY_UINT8) + width);
  }
}

inline const char* dtype_name(std::int32_t dtype) {
  // NOLINTNEXTLINE(*-avoid-c-arrays): <array> would be this header's only use of it.
  static constexpr const char* names[] = {"float64",     "float32", "float16", "bfloat16", "float8_e4m3",
                                          "float8_e5m2", "int8",    "int16",   "int32",    "int64",
                                          "uint8",       "uint16",  "uint32",  "uint64",   "bool"};
  return dtype >= 0 && dtype <= KASSAY_BOOL ? names[dtype] : "an unknown dtype";
}

/// Out of line, so that a kernel neither waits for the compiler to inline its messages nor steps over them.
[[noreturn, gnu::cold, gnu::noinline]] inline void fail(std::initializer_list<const char*> parts) {
  std::string message;
  for (const char* part : parts) message += part;
  throw std::invalid_argument(message);
}

template <class Item>
[[noreturn, gnu::cold, gnu::noinline]] void fail_to_find(const Item* items, std::size_t count,
                                                         const char* name, const char* kind) {
  std::string known;
  for (std::size_t i = 0; i < count; ++i) known.append(i == 0 ? "" : ", ").append(items[i].name);
  fail({"the problem has no ", kind, " '", name, "'; it has ", known.empty() ? "none" : known.c_str()});
}

template <class Item>
const Item& find(const Item* items, std::size_t count, const char* name, const char* kind) {
  for (std::size_t i = 0; i < count; ++i) {
    if (std::strcmp(items[i].name, name) == 0) return items[i];
  }
  fail_to_find(items, count, name, kind);
}

}  // namespace detail

/// The arguments of one call. Pointers differ from call to call, so never keep them.
class Call {
 public:
  explicit Call(const kassay_call& raw) : raw_(&raw) {}

  /// `T` must match the tensor's dtype, or be `void`. In an oracle every floating tensor is `double`.
  template <class T>
  [[nodiscard]] const T* input(const char* name) const {
    return data<T>(name, KASSAY_READ);
  }

  /// An output, or an input that is declared `in_place`.
  template <class T>
  [[nodiscard]] T* output(const char* name) const {
    return data<T>(name, KASSAY_WRITE);
  }

  [[nodiscard]] std::int64_t axis(const char* name) const {
    return detail::find(raw_->axes, raw_->axis_count, name, "axis").size;
  }

  template <class T>
  [[nodiscard]] T scalar(const char* name) const {
    const kassay_scalar& found = detail::find(raw_->scalars, raw_->scalar_count, name, "scalar");
    if constexpr (std::is_integral_v<T>) {
      if (found.dtype < KASSAY_INT8) detail::fail({"scalar '", name, "' is not an integer"});
      return static_cast<T>(found.integer);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(found.real);
    } else {
      return T(static_cast<float>(found.real));
    }
  }

  /// Shape, rank and dtype, for kernels that serve several problems.
  [[nodiscard]] const kassay_tensor& tensor(const char* name) const {
    return detail::find(raw_->tensors, raw_->tensor_count, name, "tensor");
  }

  /// In elements. They are those of a dense row-major tensor unless the problem declares other layouts.
  [[nodiscard]] const std::int64_t* strides(const char* name) const {
    return raw_->strides[&tensor(name) - raw_->tensors];
  }

  [[nodiscard]] bool is_contiguous(const char* name) const {
    const kassay_tensor& found = tensor(name);
    std::int64_t dense = 1;
    for (std::int32_t axis = found.rank; axis-- > 0 && dense > 0; dense *= found.shape[axis]) {
      if (found.shape[axis] > 1 && strides(name)[axis] != dense) return false;
    }
    return true;
  }

  /// What the run allows in place of the dtypes' own precision, such as "tf32"; empty if nothing.
  [[nodiscard]] std::string precision() const { return raw_->precision; }

  /// Declines these inputs, which is allowed for those that the problem lists as unsupported.
  [[noreturn]] static void refuse(const std::string& reason) {
    detail::fail({"it refused the inputs: ", reason.c_str()});
  }

  /// The cudaStream_t to launch on.
  [[nodiscard]] CUstream_st* stream() const { return static_cast<CUstream_st*>(raw_->stream); }

 private:
  template <class T>
  T* data(const char* name, std::int32_t access) const {
    const kassay_tensor& found = tensor(name);
    if ((found.access & access) == 0) {
      detail::fail({"tensor '", name, "' is not an ", access == KASSAY_READ ? "input" : "output"});
    }
    if constexpr (!std::is_void_v<T>) {
      if (found.dtype != detail::dtype_of<T>()) {
        detail::fail({"tensor '", name, "' is ", detail::dtype_name(found.dtype),
                      ", but the kernel asked for ", detail::dtype_name(detail::dtype_of<T>())});
      }
    }
    return static_cast<T*>(found.data);
  }

  const kassay_call* raw_;
};

namespace detail {

/// No exception may cross the C ABI, and a launch that failed must not pass in silence.
inline std::int32_t run(void (*body)(const Call&), const kassay_call& raw) noexcept {
  const auto report = [&raw](const char* prefix, const char* message) {
    (void)std::snprintf(raw.error, raw.error_capacity, "%s%s", prefix, message);
    return 1;
  };
  try {
    body(Call(raw));
  } catch (const std::exception& error) {
    return report("", error.what());
  } catch (...) {
    return report("", "the kernel threw something that is not a std::exception");
  }
#ifdef __CUDACC__
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    return report("CUDA error: ", cudaGetErrorString(status));
  }
#endif
  return 0;
}

}  // namespace detail
}  // namespace kassay

// NOLINTBEGIN(bugprone-macro-parentheses): `call` names a parameter.
#define KASSAY_KERNEL(call)                                               \
  static void kassay_kernel_body(const ::kassay::Call&);                  \
  extern "C" uint32_t kassay_abi_version() { return KASSAY_ABI_VERSION; } \
  extern "C" int32_t kassay_kernel(const kassay_call* raw) {              \
    return ::kassay::detail::run(kassay_kernel_body, *raw);               \
  }                                                                       \
  static void kassay_kernel_body([[maybe_unused]] const ::kassay::Call& call)
// NOLINTEND(bugprone-macro-parentheses)
