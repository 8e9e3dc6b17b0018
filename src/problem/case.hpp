// One concrete set of sizes, whatever format the problem came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "problem/precision.hpp"

namespace kassay {

enum class Access {
  input,
  output,
  /// An input whose final value is a result, and is checked.
  in_place,
  /// An input that an arm may overwrite with anything.
  scratch,
};
constexpr auto names_of(Access /*tag*/) { return names("input", "output", "in_place", "scratch"); }

/// Uniform values between the two ends, both included.
struct Range {
  double low = 0;
  double high = 0;

  bool operator==(const Range&) const = default;
};

/// A kind of input that a problem may declare supported or unsupported.
enum class Variation {
  unaligned,
  strided,
  transposed,
  broadcast,
  aliased,
  aliased_output,
  non_finite,
  float64,
  float32,
  float16,
  bfloat16,
};

constexpr auto names_of(Variation /*tag*/) {
  return names("unaligned", "strided", "transposed", "broadcast", "aliased", "aliased_output", "non_finite",
               "float64", "float32", "float16", "bfloat16");
}

/// Where a tensor that is not dense and aligned has its elements. Offsets and strides count elements.
struct View {
  std::int64_t offset = 0;
  std::vector<std::int64_t> strides;
  /// The tensor whose memory it shares.
  std::optional<std::size_t> host;
};

/// On which side of each tensor lies a page that faults when it is touched.
enum class Fence { none, after, before };

constexpr auto names_of(Fence /*tag*/) { return names("none", "after", "before"); }

struct Tensor {
  std::string name;
  DType dtype = DType::float32;
  std::vector<std::int64_t> shape;
  Access access = Access::input;
  /// The declared values. The judge's generator draws uniformly from them, and else standard normal ones.
  std::optional<Range> range;
  /// The same values in every call, as weights have.
  bool constant = false;
  std::optional<View> view;

  [[nodiscard]] bool is_read() const { return access != Access::output; }
  [[nodiscard]] bool is_result() const { return access == Access::output || access == Access::in_place; }
  [[nodiscard]] std::size_t elements() const;
  [[nodiscard]] bool is_overwritten() const {
    return access == Access::in_place || access == Access::scratch;
  }
  [[nodiscard]] bool is_fresh_float() const { return is_read() && !constant && is_floating(dtype); }
  [[nodiscard]] std::vector<std::int64_t> dense_strides() const;
  /// With a view's gaps.
  [[nodiscard]] std::size_t bytes() const;
};

struct Axis {
  std::string name;
  std::int64_t size = 0;

  bool operator==(const Axis&) const = default;
};

struct Scalar {
  std::string name;
  DType dtype = DType::float64;
  double real = 0;
  std::int64_t integer = 0;
};

struct Case {
  /// The position in the problem, by which a Python worker knows the case.
  std::size_t index = 0;
  std::string name;
  /// Where the user wrote it, such as "problem.toml:4".
  std::string origin;
  std::vector<Axis> axes;
  std::vector<Tensor> tensors;
  std::vector<Scalar> scalars;
  std::optional<double> flops;
  /// What a Python worker needs besides: how tensors and other values make up the arguments. Opaque to the
  /// judge.
  std::string signature;
  /// The arguments that a Python reference overwrites although the problem does not declare them.
  std::string undeclared_writes;
  /// A Python reference's parameters that are all zeros or all ones, and were not randomised.
  std::string uniform_parameters;
  /// The contract, which holds for every arm.
  std::optional<Precision> precision;
  /// What the reference may use by default, as cuDNN uses TF32. It stands in for a contract.
  std::optional<Precision> reference_precision;
  std::optional<Variation> variation;
  Fence fence = Fence::none;

  [[nodiscard]] std::optional<Precision> allowed_precision() const {
    return precision ? precision : reference_precision;
  }
  /// The coarsest of that and of the floating tensors' dtypes; absent if there are none.
  [[nodiscard]] std::optional<Precision> working_precision() const;

  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::size_t result_bytes() const;
  /// The tensors that are checked, in order.
  [[nodiscard]] std::vector<Tensor> results() const;
};

/// The case as its oracle sees it: every floating tensor is float64.
[[nodiscard]] Case widened(Case narrow);

}  // namespace kassay
