// One concrete set of sizes, whatever format the problem came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "problem/dtype.hpp"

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
};

struct Tensor {
  std::string name;
  DType dtype = DType::float32;
  std::vector<std::int64_t> shape;
  Access access = Access::input;
  /// For the judge's generator; absent means standard normal.
  std::optional<Range> range;
  /// The same values in every call, as weights have.
  bool constant = false;

  [[nodiscard]] bool is_read() const { return access != Access::output; }
  [[nodiscard]] bool is_result() const { return access == Access::output || access == Access::in_place; }
  [[nodiscard]] std::size_t elements() const;
  [[nodiscard]] std::size_t bytes() const { return elements() * size_of(dtype); }
};

struct Axis {
  std::string name;
  std::int64_t size = 0;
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

  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::size_t result_bytes() const;
  /// The tensors that are checked, in order.
  [[nodiscard]] std::vector<Tensor> results() const;
};

/// The case as its oracle sees it: every floating tensor is float64.
[[nodiscard]] Case widened(Case narrow);

}  // namespace kassay
