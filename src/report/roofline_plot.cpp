#include "base/text.hpp"
#include "report/plots.hpp"
#include "report/svg.hpp"

namespace kassay {
namespace {

using namespace svg;

/// One case: where it lies, what the ceiling is there, and what the two arms reach.
struct Column {
  double position = 0;
  double roof = 0;
  double own = 0;
  double rival = 0;
};

Column column_of(const CaseResult& result, std::optional<double> flops) {
  const Roofline& roofline = *result.roofline;
  const auto traffic = static_cast<double>(std::max<std::size_t>(roofline.traffic_bytes, 1));
  const auto rate = [&](Nanos time) {
    return flops.value_or(traffic) / Seconds(std::max(time, Nanos{1})).count();
  };
  return {flops ? *flops / traffic : traffic, rate(roofline.floor), rate(result.candidate.time),
          rate(result.rival().time)};
}

/// The memory's slope, up to the ridge where the arithmetic's peak takes over.
std::string roof(const Roofline& roofline, const Scale& x, const Scale& y) {
  const double peak = roofline.flops_per_s.value();
  const double ridge = std::clamp(peak / roofline.bytes_per_s, x.low, x.high);
  const double start = std::max(x.low, y.low / roofline.bytes_per_s);
  return line("roof", x(start), y(start * roofline.bytes_per_s), x(ridge), y(peak)) +
         line("roof", x(ridge), y(peak), x(x.high), y(peak));
}

}  // namespace

std::string roofline_plot(const Evidence& evidence, const CandidateResult& candidate) {
  if (!candidate.cases.front().roofline) return "";
  const bool by_flops = std::ranges::all_of(candidate.cases, [&](const CaseResult& result) {
    return evidence.cases[result.index].sizes.flops > 0 && result.roofline->flops_per_s;
  });
  constexpr double floor = 130;
  Scale x{HUGE_VAL, 0, left, width - pad};
  Scale y{HUGE_VAL, 0, floor, 8};
  const auto make_room = [&](double position, double rate) {
    x = {std::min(x.low, position / 2), std::max(x.high, position * 2), x.start, x.end};
    y = {std::min(y.low, rate / 1.5), std::max(y.high, rate * 1.2), y.start, y.end};
  };
  std::vector<Column> columns;
  for (const CaseResult& result : candidate.cases) {
    const Column& column = columns.emplace_back(
        column_of(result, by_flops ? evidence.cases[result.index].sizes.flops : std::nullopt));
    for (const double rate : {column.roof, column.own, column.rival}) make_room(column.position, rate);
    if (const auto peak = result.roofline->flops_per_s; by_flops)
      make_room(*peak / result.roofline->bytes_per_s, *peak);
  }

  std::string body = line("axis", left, floor, width - pad, floor);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    const double at = x(column.position);
    body += by_flops ? roof(*candidate.cases[i].roofline, x, y)
                     : line("roof", at - 12, y(column.roof), at + 12, y(column.roof));
    for (const auto& [kind, rate] : {std::pair("rival", column.rival), std::pair("own", column.own)})
      body += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="3.5"/>)", kind, at, y(rate));
  }
  const auto rate = [&](double value) { return format_rate(value, by_flops ? "FLOP" : "B"); };
  const auto position = [&](double value) {
    return by_flops ? fmt::format("{:.2g} flops a byte", value)
                    : format_bytes(static_cast<std::size_t>(value));
  };
  body += label(left - 5, 13, "end", rate(y.high)) + label(left - 5, floor, "end", rate(y.low)) +
          label(left, floor + 15, "start", position(x.low)) +
          label(width - pad, floor + 15, "end", position(x.high));
  return picture(floor + 20, "The cases under the device's ceilings", body);
}

}  // namespace kassay
