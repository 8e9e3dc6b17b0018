#include "problem/dtype.hpp"

#include <limits>
#include <map>
#include <string>

#include "base/text.hpp"

namespace kassay {

std::optional<DType> parse_dtype(std::string_view text) {
  using enum DType;
  static const std::map<std::string_view, DType> aliases = {
      {"fp64", float64},
      {"f64", float64},
      {"double", float64},
      {"fp32", float32},
      {"f32", float32},
      {"float", float32},
      {"fp16", float16},
      {"f16", float16},
      {"half", float16},
      {"bf16", bfloat16},
      {"e4m3", float8_e4m3},
      {"float8_e4m3fn", float8_e4m3},
      {"fp8_e4m3", float8_e4m3},
      {"fp8e4m3", float8_e4m3},
      {"fp8_e4m3fn", float8_e4m3},
      {"e5m2", float8_e5m2},
      {"fp8_e5m2", float8_e5m2},
      {"fp8e5m2", float8_e5m2},
      {"i8", int8},
      {"i16", int16},
      {"i32", int32},
      {"int", int32},
      {"i64", int64},
      {"long", int64},
      {"u8", uint8},
      {"u16", uint16},
      {"u32", uint32},
      {"u64", uint64},
      {"boolean", boolean},
  };
  const std::string lower = lowercase(trim(text));
  std::string_view word = lower;
  for (const std::string_view prefix : {"torch.", "tl.", "np."}) {
    if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
  }
  if (word.ends_with("_t")) word.remove_suffix(2);
  if (const auto alias = aliases.find(word); alias != aliases.end()) return alias->second;
  return from_name<DType>(word);
}

Bounds bounds_of(DType dtype) {
  switch (dtype) {
    case DType::float16: return {-65504, 65504};
    case DType::bfloat16: return {-0x1.FEp127L, 0x1.FEp127L};
    case DType::float8_e4m3: return {-448, 448};
    case DType::float8_e5m2: return {-57344, 57344};
    case DType::boolean: return {0, 1};
    default:
      return visit(dtype, []<class T>(T) {
        return Bounds{static_cast<long double>(std::numeric_limits<T>::lowest()),
                      static_cast<long double>(std::numeric_limits<T>::max())};
      });
  }
}

}  // namespace kassay
