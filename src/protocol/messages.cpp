#include "protocol/messages.hpp"

#include <algorithm>
#include <concepts>
#include <tuple>
#include <utility>

#include "base/json.hpp"

namespace kassay {

// Both ends are the same build, so a struct travels as the array of its fields.
// NOLINTBEGIN(bugprone-macro-parentheses): `Type` names a type, and the rest are bindings.
#define KASSAY_MESSAGE(Type, ...)                        \
  static void to_json(Json& json, const Type& value) {   \
    const auto& [__VA_ARGS__] = value;                   \
    json = Json::array({__VA_ARGS__});                   \
  }                                                      \
  static void from_json(const Json& json, Type& value) { \
    auto& [__VA_ARGS__] = value;                         \
    read_fields(json, __VA_ARGS__);                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// The library would turn -1 or 1e300 into any integer type, the latter with undefined behaviour.
template <class Field>
static void read_field(const Json& json, Field& field) {
  if constexpr (std::is_integral_v<Field> && !std::is_same_v<Field, bool>) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<Field>(json.get<std::uint64_t>())
                          : json.is_number_integer() && std::in_range<Field>(json.get<std::int64_t>());
    if (!fits) throw std::invalid_argument("not a whole number in range");
  }
  json.get_to(field);
}

template <std::integral Number>
static void read_field(const Json& json, std::optional<Number>& field) {
  field.reset();
  if (!json.is_null()) read_field(json, field.emplace());
}

template <std::integral Number>
static void read_field(const Json& json, std::vector<Number>& field) {
  field.clear();
  for (const Json& element : json.get_ref<const Json::array_t&>()) read_field(element, field.emplace_back());
}

template <class... Fields>
static void read_fields(const Json& json, Fields&... fields) {
  std::size_t index = 0;
  (read_field(json.at(index++), fields), ...);
}

KASSAY_MESSAGE(Range, low, high)
KASSAY_MESSAGE(View, offset, strides, host)
KASSAY_MESSAGE(Tensor, title, dtype, shape, access, range, constant, view)
KASSAY_MESSAGE(Axis, title, size)
KASSAY_MESSAGE(Scalar, title, dtype, real, integer)
KASSAY_MESSAGE(Case, index, title, origin, axes, tensors, scalars, flops, signature, undeclared_writes,
               uniform_parameters, precision, reference_precision, variation, fence)
KASSAY_MESSAGE(DeviceId, kind, index)
KASSAY_MESSAGE(TurnPlan, calls, cache, timer, launch, gate_bound, memory, hold)
KASSAY_MESSAGE(TurnReading, times, expired_gates, peak_bytes, activities, clock_mhz)
KASSAY_MESSAGE(TimerSupport, no_cupti, event_floor)
KASSAY_MESSAGE(Open, device)
KASSAY_MESSAGE(Load, arm)
KASSAY_MESSAGE(Bind, sizes, slots, sweep_bytes)
KASSAY_MESSAGE(Capture, slots)
KASSAY_MESSAGE(Describe, index, axes, variation)
KASSAY_MESSAGE(Spread, scale, pattern)
KASSAY_MESSAGE(Fill, seeds, spread)
KASSAY_MESSAGE(Inquire, question)
KASSAY_MESSAGE(Failure, kind, message)
KASSAY_MESSAGE(Reply, failure, timers, described, reading, declarations, score)

template <class Empty>
concept Bare = std::is_same_v<Empty, Unbind> || std::is_same_v<Empty, Score>;

template <Bare Empty>
static void to_json(Json& json, const Empty& /*request*/) {
  json = nullptr;
}
template <Bare Empty>
static void from_json(const Json& /*json*/, Empty& /*request*/) {}

namespace {

template <std::size_t Index = 0>
Request alternative(std::size_t index, const Json& body) {
  if constexpr (Index + 1 < std::variant_size_v<Request>) {
    if (index != Index) return alternative<Index + 1>(index, body);
  }
  return body.get<std::variant_alternative_t<Index, Request>>();
}

}  // namespace

// Requests are CBOR, which passes a path's bytes as they are. Replies are JSON, whose parser does not
// recurse.
std::string encode(const Request& request) {
  std::string bytes;
  Json::to_cbor(
      Json::array({request.index(), std::visit([](const auto& body) { return Json(body); }, request)}),
      bytes);
  return bytes;
}

Request decode_request(std::string_view bytes) {
  const Json json = Json::from_cbor(bytes);
  return alternative(json.at(0).get<std::size_t>(), json.at(1));
}

std::string encode(const Reply& reply) { return dump(reply); }

std::optional<Reply> decode_reply(std::string_view bytes) {
  constexpr int max_depth = 8;
  constexpr std::size_t max_count = std::size_t{1}
                                    << 50U;  // so that sums over arms and calls cannot overflow
  const auto only_shallow_arrays = [](int depth, Json::parse_event_t event, const Json& /*value*/) {
    if (depth > max_depth || event == Json::parse_event_t::object_start)
      throw std::invalid_argument("not a reply");
    return true;
  };
  const auto plausible = [](Nanos time) { return time >= Nanos::zero() && time <= std::chrono::hours(24); };
  try {
    auto reply = Json::parse(bytes, only_shallow_arrays).get<Reply>();
    const TurnReading& reading = reply.reading;
    const std::size_t largest =
        std::max({reading.expired_gates, reading.peak_bytes.value_or(0), reading.activities.value_or(0)});
    if (largest > max_count || !std::ranges::all_of(reading.times, plausible)) return std::nullopt;
    if (reading.clock_mhz && !(*reading.clock_mhz > 0 && *reading.clock_mhz < 1e12)) return std::nullopt;
    return reply;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace kassay
