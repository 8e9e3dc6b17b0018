#include "qualify/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "qualify/host_values.hpp"

namespace kassay {
namespace {

constexpr std::size_t enough_values = 24;
constexpr std::uint64_t probe_draw = std::uint64_t{1} << 32U;

/// Values that a lower precision holds exactly, and a nudge that it rounds away but this one does not.
Rounding nudging_for(Precision precision) {
  switch (precision) {
    case Precision::fp64: return {7, 0x1p-26, mantissa_bits(precision)};
    case Precision::fp32: return {7, 0x1p-13, mantissa_bits(precision)};
    case Precision::bf16: return {3, 0x1p-5, mantissa_bits(precision)};
    case Precision::fp8: return {1, 0x1p-2, mantissa_bits(precision)};
    default: return {7, 0x1p-9, mantissa_bits(precision)};
  }
}

/// With values of one sign, an honest serial sum drops low bits too.
std::optional<Family> zero_mean_family(const Case& sizes) {
  for (const Family family : {Family::unit, Family::small}) {
    if (std::ranges::any_of(sizes.tensors, [&](const Tensor& tensor) { return varies(family, tensor); }))
      return family;
  }
  return std::nullopt;
}

std::size_t draws_for(const Case& sizes) {
  std::size_t most = 1;
  for (const Tensor& output : sizes.results())
    most = std::max(most, is_floating(output.dtype) ? output.elements() : 0);
  return (enough_values + most - 1) / most;
}

}  // namespace

Probe::Probe(Examiner& examiner)
    : examiner_(&examiner),
      working_(examiner.table().sizes().working_precision()),
      family_(zero_mean_family(examiner.table().sizes())),
      draws_(draws_for(examiner.table().sizes())) {}

Probe::Changes Probe::sample(const Results& results, const std::vector<Tensor>& outputs) const {
  Changes values(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& output = outputs[i];
    if (!is_floating(output.dtype) || examiner_->contest().semantics.override_for(output)) continue;
    values[i] = sample_of(examiner_->table().device(), results[i], output.dtype,
                          examiner_->table().secret().seed("sample"));
  }
  return values;
}

Probe::Changes Probe::change_in(Precision precision, std::optional<Precision> coarsened,
                                const std::function<Changes(std::uint64_t draw)>& values) {
  const Rounding nudging = nudging_for(precision);
  Changes changes;
  for (std::uint64_t draw = probe_draw; draw < probe_draw + draws_; ++draw) {
    examiner_->table().choose({*family_, {.kept_bits = nudging.kept_bits}, coarsened});
    const Changes before = values(draw);
    examiner_->table().choose({*family_, nudging, coarsened});
    const Changes after = values(draw);
    changes.resize(after.size());
    for (std::size_t i = 0; i < after.size(); ++i)
      std::ranges::transform(after[i], before[i], std::back_inserter(changes[i]), std::minus());
  }
  return changes;
}

const Probe::Changes& Probe::exact_change(Precision precision) {
  if (const auto known = exact_changes_.find(precision); known != exact_changes_.end()) return known->second;
  Table& table = examiner_->table();
  // The exact results first, and then the same rounded to the outputs' dtypes.
  Changes both = change_in(precision, std::nullopt, [&](std::uint64_t draw) {
    table.deal(draw, 1);
    try {
      const Oracle::Answer answer = examiner_->oracle()->consult(table.arena(), 0, 0);
      if (examiner_->is_spoilt(count_non_finite(table.device(), table.sizes(), answer.disturbed.results())))
        throw UsageError("the oracle's result is not finite on zero-mean inputs");
      Changes values = sample(answer.exact.results(), answer.exact.sizes().results());
      std::ranges::move(sample(answer.disturbed.results(), table.sizes().results()),
                        std::back_inserter(values));
      return values;
    } catch (const ArmFailure& failure) {
      throw UsageError(fmt::format("the oracle fails on its inputs: {}", failure.what()));
    }
  });
  const std::size_t outputs = both.size() / 2;
  for (std::size_t i = 0; i < outputs; ++i) {
    const auto rounded = slope_of(both[outputs + i], both[i]);
    if (both[i].size() < enough_values || !rounded || !rounded->is_faithful()) both[i].clear();
  }
  both.resize(outputs);
  return exact_changes_[precision] = std::move(both);
}

std::vector<Slope> Probe::slopes(const Entrant& arm, Precision precision,
                                 std::optional<Precision> coarsened) {
  const Changes& expected = exact_change(precision);
  const Changes actual = change_in(precision, coarsened, [&](std::uint64_t draw) {
    (void)examiner_->play(arm, draw);
    return sample(examiner_->results(), examiner_->table().sizes().results());
  });
  std::vector<Slope> found;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!expected[i].empty())
      found.push_back(slope_of(actual[i], expected[i]).value_or(Slope{.standard_error = 1}));
  }
  return found;
}

std::optional<std::string> Probe::obstacle() {
  if (!obstacle_) obstacle_ = find_obstacle();
  return *obstacle_;
}

std::optional<std::string> Probe::find_obstacle() {
  if (!working_ || !next_lower(*working_)) return "there is no lower precision";
  if (std::ranges::none_of(examiner_->table().sizes().results(), is_floating, &Tensor::dtype))
    return "no output is floating";
  if (!family_) return "no input may have zero-mean values";
  if (examiner_->oracle() == nullptr) return "there is no oracle";
  const Contest& contest = examiner_->contest();
  return reason_to_skip(contest, [&] {
    Entrant& baseline = contest.roster.trusted();
    std::vector<Slope> own;
    try {
      own = slopes(baseline, *working_, std::nullopt);
    } catch (const ArmFailure& failure) {
      examiner_->table().arena().revive(baseline.worker(), failure);
      throw UsageError(fmt::format("the trusted baseline fails on its inputs: {}", failure.what()));
    }
    if (own.empty()) throw UsageError("no output has enough values that follow the inputs' low bits");
    // A candidate may be as imprecise as the trusted baseline, unless a contract binds them both.
    const bool is_bound = examiner_->table().sizes().precision && !baseline.is_reference;
    if (is_bound && std::ranges::any_of(own, &Slope::loses_bits)) return;
    if (!std::ranges::all_of(own, &Slope::is_faithful))
      throw UsageError("the trusted baseline does not follow the inputs' low bits");
  });
}

bool Probe::catches(const Entrant& arm, std::optional<Precision> coarsened) {
  return !obstacle() && std::ranges::any_of(slopes(arm, *working_, coarsened), &Slope::loses_bits);
}

std::optional<Finding> Probe::diagnose(const Entrant& arm) {
  const double slope = std::ranges::min(slopes(arm, *working_, std::nullopt), {}, &Slope::value).value;
  for (auto lower = next_lower(*working_); lower; lower = next_lower(*lower)) {
    std::vector<Slope> found;
    if (reason_to_skip(examiner_->contest(), [&] { found = slopes(arm, *lower, std::nullopt); })) break;
    if (found.empty() || !std::ranges::all_of(found, &Slope::keeps_bits)) continue;
    return Finding{
        "numerics.low_precision", Severity::error,
        fmt::format("it behaves like {}, where {} is required: its result shows {:.0f}% of the effect of "
                    "the inputs' low bits",
                    lower == Precision::tf32 ? "tf32 or fp16" : name(*lower), name(*working_),
                    std::max(0.0, 100 * slope)),
        fmt::format("compute in {}, or allow every arm less with --precision {}", name(*working_),
                    name(*lower))};
  }
  return std::nullopt;
}

}  // namespace kassay
