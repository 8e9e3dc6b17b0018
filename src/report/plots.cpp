#include "report/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analyse/machine.hpp"
#include "base/text.hpp"
#include "report/svg.hpp"

namespace kassay {
namespace {

using namespace svg;

/// The timed calls of the candidate and of its fastest baseline, and the range that holds all but their
/// extremes.
struct Calls {
  static constexpr auto kinds = names("own", "rival");

  std::array<std::vector<double>, 2> times;
  double low = HUGE_VAL;
  double high = 0;

  Calls(const Measurement& measurement, const CaseResult& result) {
    const std::array arms = {result.candidate.arm, result.rival().arm};
    for (std::size_t i = 0; i < arms.size(); ++i) {
      for (const Sample& sample : measurement.samples) {
        if (sample.phase == Phase::timed && sample.arm == arms[i])
          times[i].push_back(std::max(sample.time.count(), 1.0));
      }
      std::vector<double> sorted = times[i];
      std::ranges::sort(sorted);
      low = std::min(low, sorted.front() / 1.02);
      high = std::max(high, sorted[sorted.size() * 99 / 100] * 1.02);
    }
  }
};

/// The candidate's and its rival's values, from the first to the last.
std::string in_order(const std::array<std::vector<double>, 2>& series, double low, double high,
                     std::string_view step, std::string_view title, std::string (*format)(double)) {
  constexpr std::size_t most_strokes = 200;
  constexpr double floor = 96;
  const Scale y{low, high, floor, 6};
  std::string body = line("axis", left, floor, width - pad, floor);
  for (std::size_t arm = 0; arm < series.size(); ++arm) {
    // One stroke for the range of several values, so that a long run keeps its spikes and a small file.
    const std::span<const double> values = series[arm];
    const std::size_t strokes = std::min(values.size(), most_strokes);
    std::string path;
    for (std::size_t i = 0; i < strokes; ++i) {
      const std::size_t first = i * values.size() / strokes;
      const auto [least, most] =
          std::ranges::minmax(values.subspan(first, (i + 1) * values.size() / strokes - first));
      path += fmt::format(
          "M{:.1f} {:.1f}V{:.1f}",
          left + (width - pad - left) * (static_cast<double>(i) + 0.5) / static_cast<double>(strokes),
          y(least), y(most));
    }
    body += fmt::format(R"(<path class="strokes {}" d="{}"/>)", Calls::kinds.at(arm), path);
  }
  body += label(left - 5, 13, "end", format(high)) + label(left - 5, floor, "end", format(low)) +
          label(left, floor + 15, "start", fmt::format("first {}", step)) +
          label(width - pad, floor + 15, "end", fmt::format("{} {}", step, series[0].size()));
  return picture(floor + 20, title, body);
}

}  // namespace

std::string speedup_plot(const Evidence& evidence, const CandidateResult& candidate) {
  constexpr double row = 34;
  const double win = 1 + evidence.settings.margin;
  Scale x{1 / win, win, pad, width - pad};
  for (const CaseResult& result : candidate.cases) {
    x.low = std::min(x.low, result.comparison.speedup.low);
    x.high = std::max(x.high, result.comparison.speedup.high);
  }
  const double room = std::pow(x.high / x.low, 0.06) * 1.001;
  x.low /= room;
  x.high *= room;

  const double bottom = row * static_cast<double>(candidate.cases.size());
  std::string body;
  double y = row - 10;
  for (const CaseResult& result : candidate.cases) {
    const Speedup& speedup = result.comparison.speedup;
    body += fmt::format(R"(<rect class="margin" x="{:.1f}" y="{}" width="{:.1f}" height="14"/>)", x(1 / win),
                        y - 7, x(win) - x(1 / win));
    body += line("axis", pad, y, width - pad, y) + line("parity", x(1), y - 7, x(1), y + 7);
    body += label(pad, y - 11, "start", one_line(evidence.cases[result.index].sizes.name));
    body += label(width - pad, y - 11, "end", fmt::format("{:.3f}×", speedup.estimate));
    body += fmt::format(R"(<g class="{}">{}<circle cx="{:.1f}" cy="{}" r="3.5"/></g>)", name(result.verdict),
                        line("interval", x(speedup.low), y, x(speedup.high), y), x(speedup.estimate), y);
    y += row;
  }
  return picture(bottom + 16, "Speedups with their intervals",
                 body + label(x(1), bottom + 11, "middle", "1×"));
}

std::string distribution_plot(const Measurement& measurement, const CaseResult& result) {
  constexpr std::size_t bins = 56;
  constexpr double floor = 96;
  const Calls calls(measurement, result);
  const Scale bin_of{calls.low, calls.high, 0, bins - 1e-6};
  std::string body = line("axis", pad, floor, width - pad, floor);
  for (std::size_t arm = 0; arm < calls.times.size(); ++arm) {
    std::array<double, bins> counts{};
    for (const double time : calls.times[arm]) ++counts.at(static_cast<std::size_t>(bin_of(time)));
    std::string path = fmt::format("M{} {}", pad, floor);
    for (const double count : counts)
      path += fmt::format("V{:.1f}h{:.1f}", floor - (floor - 6) * count / std::ranges::max(counts),
                          (width - 2 * pad) / bins);
    body += fmt::format(R"(<path class="area {}" d="{}V{}z"/>)", Calls::kinds.at(arm), path, floor);
  }
  body += label(pad, floor + 15, "start", format_time(Nanos(calls.low))) +
          label(width - pad, floor + 15, "end", format_time(Nanos(calls.high)) + " or more");
  return picture(floor + 20, "The distribution of the timed calls", body);
}

std::string history_plot(const Measurement& measurement, const CaseResult& result) {
  const Calls calls(measurement, result);
  return in_order(calls.times, calls.low, calls.high, "call", "The timed calls in order",
                  [](double time) { return format_time(Nanos(time)); });
}

std::string clock_plot(const Measurement& measurement, const CaseResult& result) {
  const std::array clocks = {clocks_of(measurement, result.candidate.arm),
                             clocks_of(measurement, result.rival().arm)};
  if (clocks[0].empty() || clocks[1].empty()) return "";
  const double low = std::min(std::ranges::min(clocks[0]), std::ranges::min(clocks[1]));
  const double high = std::max(std::ranges::max(clocks[0]), std::ranges::max(clocks[1]));
  return in_order(clocks, low / 1.02, high * 1.02, "turn", "The clock after each turn",
                  [](double clock) { return fmt::format("{:.0f} MHz", clock); });
}

}  // namespace kassay
