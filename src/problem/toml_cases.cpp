#include "problem/toml_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "problem/expression.hpp"

namespace kassay {
namespace {

constexpr std::size_t max_cases = 1000;
constexpr std::size_t max_entries = 64;
constexpr std::size_t max_rank = 16;
/// Past any device, and so far below 2^64 that no later sum or product of sizes can overflow.
constexpr double max_tensor_bytes = 0x1p48;

std::vector<Entry> named_entries(const toml::node& table, std::string_view what) {
  std::vector<Entry> entries = entries_of(table, what);
  if (entries.size() > max_entries)
    refuse(table, fmt::format("{} may have at most {} entries", what, max_entries));
  for (const auto& [key, value] : entries) {
    if (!is_identifier(key)) {
      refuse(*value, fmt::format("'{}' is no name: use letters, digits and _, and start with a letter", key));
    }
  }
  return entries;
}

DType dtype_of(const toml::node& node) {
  const std::string text = string_of(node, "a dtype");
  if (const auto dtype = parse_dtype(text)) return *dtype;
  if (const std::string lower = lowercase(text); lower == "fp8" || lower == "float8") {
    refuse(node, fmt::format("dtype '{}' is ambiguous: write float8_e4m3 or float8_e5m2", text));
  }
  refuse(node, fmt::format("unknown dtype '{}'; {}", text, suggest(text, names_of(DType{}))));
}

/// A value of the dtype, which long double holds exactly.
long double value_of(const toml::node& node, DType dtype, const std::string& what, const Case& sizes) {
  long double value = 0;
  if (node.is_floating_point() && is_floating(dtype)) {
    value = node.as_floating_point()->get();
  } else if (node.is_boolean() && dtype == DType::boolean) {
    value = node.as_boolean()->get() ? 1 : 0;
  } else {
    value = static_cast<long double>(integer_of(node, what, sizes));
  }
  const Bounds bounds = bounds_of(dtype);
  if (!(value >= bounds.low && value <= bounds.high)) {
    refuse(node,
           fmt::format("{} is {}, which {} cannot hold", what, static_cast<double>(value), name(dtype)));
  }
  return value;
}

std::optional<Range> range_of(const toml::node* node, const Tensor& tensor, const Case& sizes) {
  if (node == nullptr) {
    if (is_floating(tensor.dtype)) return std::nullopt;
    const Bounds bounds = bounds_of(tensor.dtype);
    return Range{static_cast<double>(std::max(bounds.low, -128.0L)),
                 static_cast<double>(std::min(bounds.high, bounds.low < 0 ? 127.0L : 255.0L))};
  }
  const std::string what = fmt::format("the range of '{}'", tensor.name);
  const auto ends = items_of(*node);
  if (ends.size() != 2) refuse(*node, what + " must be [low, high]");
  const long double low = value_of(*ends[0], tensor.dtype, what, sizes);
  const long double high = value_of(*ends[1], tensor.dtype, what, sizes);
  if (low > high && tensor.elements() > 0) refuse(*node, what + " has its low end above its high end");
  if (!is_floating(tensor.dtype) && std::max(-low, high) > 0x1p53L)
    refuse(*node, what + " must lie within ±2**53");
  return Range{static_cast<double>(low), static_cast<double>(high)};
}

std::vector<std::int64_t> shape_of(const toml::node& node, const Tensor& tensor, const Case& sizes) {
  const std::string what = fmt::format("the shape of '{}'", tensor.name);
  const auto items = items_of(node);
  if (items.size() > max_rank) refuse(node, fmt::format("{} may have at most {} sizes", what, max_rank));
  std::vector<std::int64_t> shape;
  auto bytes = static_cast<double>(size_of(tensor.dtype));
  for (const toml::node* item : items) {
    const std::int64_t size = integer_of(*item, what, sizes);
    if (size < 0)
      refuse(*item, fmt::format("{} has the negative size {} in the case at {}", what, size, sizes.origin));
    bytes *= static_cast<double>(std::max<std::int64_t>(size, 1));
    shape.push_back(size);
  }
  if (bytes > max_tensor_bytes) {
    refuse(node,
           fmt::format("{} overflows in the case at {}: {:.3g} bytes is more memory than any device has",
                       what, sizes.origin, bytes));
  }
  return shape;
}

Tensor read_tensor(const Entry& entry, Access access, const Case& sizes) {
  const std::string what = fmt::format("{} '{}'", name(access), entry.key);
  const Fields fields = access == Access::input
                            ? Fields(*entry.value, what, {"dtype", "shape", "range", "constant", "in_place"})
                            : Fields(*entry.value, what, {"dtype", "shape"});
  Tensor tensor{.name = entry.key, .dtype = dtype_of(fields.require("dtype")), .access = access};
  tensor.shape = shape_of(fields.require("shape"), tensor, sizes);
  tensor.range = range_of(fields.find("range"), tensor, sizes);
  if (const auto* constant = fields.find("constant")) tensor.constant = bool_of(*constant, "'constant'");
  if (const auto* in_place = fields.find("in_place");
      in_place != nullptr && bool_of(*in_place, "'in_place'")) {
    if (tensor.constant) refuse(*in_place, what + " cannot be both constant and in_place");
    tensor.access = Access::in_place;
  }
  return tensor;
}

Scalar read_scalar(const Entry& entry, const Case& sizes) {
  const std::string what = fmt::format("scalar '{}'", entry.key);
  const toml::node* node = entry.value;
  DType dtype = node->is_floating_point() ? DType::float64 : DType::int64;
  if (node->is_boolean()) dtype = DType::boolean;
  if (node->is_table()) {
    const Fields fields(*node, what, {"dtype", "value"});
    dtype = dtype_of(fields.require("dtype"));
    node = &fields.require("value");
  }
  const long double value = value_of(*node, dtype, what, sizes);
  if (!is_floating(dtype))
    return {entry.key, dtype, static_cast<double>(value), static_cast<std::int64_t>(value)};
  // Rounded here, so that the oracle computes with the very value that the arms get.
  const double rounded = visit(dtype, [&]<class T>(T) {
    return std::is_same_v<T, double> ? static_cast<double>(value)
                                     : static_cast<double>(static_cast<T>(static_cast<float>(value)));
  });
  return {entry.key, dtype, rounded, 0};
}

Case read_axes(const toml::node& node, std::span<const Axis> changed) {
  Case sizes{.origin = origin_of(node)};
  for (const auto& [axis, value] : named_entries(node, "a case")) {
    const auto change = std::ranges::find(changed, axis, &Axis::name);
    const std::int64_t size =
        change != changed.end() ? change->size : integer_of(*value, fmt::format("axis '{}'", axis), sizes);
    if (size < 0) refuse(*value, fmt::format("axis '{}' has the negative size {}", axis, size));
    sizes.name += fmt::format("{}{}={}", sizes.axes.empty() ? "" : " ", axis, size);
    sizes.axes.push_back({axis, size});
  }
  if (sizes.axes.empty()) sizes.name = "default";
  return sizes;
}

void read_tensors(const toml::node* table, Access access, Case& sizes) {
  if (table == nullptr) return;
  for (const Entry& entry : named_entries(*table, fmt::format("[{}s]", name(access)))) {
    if (std::ranges::count(sizes.tensors, entry.key, &Tensor::name) > 0) {
      refuse(*entry.value,
             fmt::format("'{}' is an input too; give the input in_place = true instead", entry.key));
    }
    sizes.tensors.push_back(read_tensor(entry, access, sizes));
  }
}

Case read_case(const toml::node& node, const Fields& problem, std::span<const Axis> changed = {}) {
  Case sizes = read_axes(node, changed);
  read_tensors(problem.find("inputs"), Access::input, sizes);
  read_tensors(problem.find("outputs"), Access::output, sizes);
  if (std::ranges::none_of(sizes.tensors, &Tensor::is_result)) {
    refuse(problem.require("outputs"), "the problem needs an output, or an input with in_place = true");
  }
  if (const auto* scalars = problem.find("scalars")) {
    for (const Entry& entry : named_entries(*scalars, "[scalars]"))
      sizes.scalars.push_back(read_scalar(entry, sizes));
  }
  if (const auto* flops = problem.find("flops")) {
    sizes.flops = static_cast<double>(integer_of(*flops, "'flops'", sizes));
    if (*sizes.flops < 0) refuse(*flops, "'flops' is negative in the case at " + sizes.origin);
  }
  return sizes;
}

}  // namespace

std::vector<Case> read_cases(const Fields& problem) {
  const toml::node& list = problem.require("cases");
  const auto nodes = items_of(list);
  if (nodes.empty() || nodes.size() > max_cases)
    refuse(list, fmt::format("'cases' must list 1 to {} cases", max_cases));
  std::vector<Case> cases;
  std::set<std::string> seen;
  for (const toml::node* node : nodes) {
    cases.push_back(read_case(*node, problem));
    cases.back().index = cases.size() - 1;
    if (!seen.insert(cases.back().name).second)
      refuse(*node, fmt::format("case {} is listed twice", cases.back().name));
  }
  return cases;
}

Case read_resized_case(const Fields& problem, std::size_t listed, std::span<const Axis> axes) {
  return read_case(*items_of(problem.require("cases")).at(listed), problem, axes);
}

}  // namespace kassay
