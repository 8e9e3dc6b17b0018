#include "judge/arena.hpp"

#include <fmt/format.h>

#include <array>

namespace kassay {
namespace {

/// A NaN in every floating dtype, so that a read from a guard band spoils the result too.
constexpr std::byte all_ones{0xFF};

Finding wrote_outside(const std::string& where) {
  return {"memory.out_of_bounds", Severity::error, "it wrote outside its tensors, " + where,
          "check the bounds of the first and the last block"};
}

Finding wrote_to_input(const Tensor& tensor) {
  return {"memory.input_modified", Severity::error, fmt::format("it changed the input '{}'", tensor.name),
          "leave inputs as they are, or have the problem declare this one in_place"};
}

}  // namespace

Results from_call(Results results, std::size_t call) {
  for (Strip& strip : results) strip = strip.from(call);
  return results;
}

void copy_results(Device& device, const Results& to, const Results& from, std::size_t calls) {
  for (std::size_t i = 0; i < to.size(); ++i) device.copy(to[i], from.at(i), calls);
}

Arena::Arena(Device& device, Case sizes, std::size_t slots, std::size_t sweep_bytes, Placement placement)
    : device_(&device),
      sizes_(std::move(sizes)),
      workspace_{.layout = Layout(sizes_, slots, sweep_bytes)},
      buffer_(device.allocate(workspace_.layout.total_bytes(), placement)) {
  workspace_.base = buffer_->data();
  const Layout& layout = workspace_.layout;
  const auto guard = [&](std::size_t begin, std::size_t end, const std::string& where) {
    guards_.push_back(stretch(begin, end));
    untouchable_.push_back(guards_.back());
    damages_.push_back(wrote_outside(where));
  };
  // A band between two tensors is split, so that the finding can name the nearer one.
  constexpr std::size_t lead = Layout::alignment / 2;
  for (std::size_t i = 0; i < sizes_.tensors.size(); ++i) {
    const Tensor& tensor = sizes_.tensors[i];
    const std::size_t end = i + 1 < layout.offsets.size() ? layout.offsets[i + 1] - lead : layout.slot_bytes;
    guard(i == 0 ? 0 : layout.offsets[i] - lead, layout.offsets[i],
          fmt::format("before the start of '{}'", tensor.name));
    guard(layout.offsets[i] + tensor.bytes(), end, fmt::format("past the end of '{}'", tensor.name));
    if (tensor.access != Access::input) continue;
    untouchable_.push_back(strip(i));
    damages_.push_back(wrote_to_input(tensor));
  }
  if (placement == Placement::shared) restore_guards();
}

void Arena::bind(Worker& worker) const {
  device_->finish();
  const Layout& layout = workspace_.layout;
  (void)worker.ask(Bind{sizes_, layout.slots, layout.sweep_bytes}, worker.setup_timeout(),
                   std::array{buffer_->descriptor()});
}

void Arena::revive(Worker& worker, const ArmFailure& failure) const {
  const std::string& code = failure.finding().code;
  if (!code.starts_with("run.") || code == "run.exception") return;
  worker.restart();
  bind(worker);
}

void Arena::poison(std::size_t calls, std::uint64_t noise) const {
  const auto not_a_bool = static_cast<std::byte>(2 + noise % 253);
  for (std::size_t i = 0; i < sizes_.tensors.size(); ++i) {
    const Tensor& tensor = sizes_.tensors[i];
    if (!tensor.is_read()) device_->set(strip(i), calls, is_floating(tensor.dtype) ? all_ones : not_a_bool);
  }
}

std::vector<std::uint64_t> Arena::fingerprint(std::size_t calls, std::uint64_t key) const {
  return device_->checksums(untouchable_, calls, key);
}

void Arena::restore_guards() const {
  for (const Strip& guard : guards_) device_->set(guard, guard.slots, all_ones);
}

void Arena::evict() const {
  (void)device_->checksums(std::array{Strip{workspace_.sweep(), workspace_.layout.sweep_bytes}}, 1, 0);
}

Strip Arena::stretch(std::size_t begin, std::size_t end) const {
  return {.base = workspace_.base + begin,
          .bytes = end - begin,
          .stride = workspace_.layout.slot_bytes,
          .slots = workspace_.layout.slots};
}

Strip Arena::strip(std::size_t tensor) const {
  const std::size_t offset = workspace_.layout.offsets.at(tensor);
  return stretch(offset, offset + sizes_.tensors[tensor].bytes());
}

Rewrite Arena::rewrite_of(std::size_t tensor, std::size_t slot, std::uint64_t seed) const {
  const Tensor& target = sizes_.tensors.at(tensor);
  const Range range = target.range.value_or(Range{-HUGE_VAL, HUGE_VAL});
  return {.data = strip(tensor).at(slot),
          .elements = target.elements(),
          .dtype = target.dtype,
          .low = range.low,
          .high = range.high,
          .seed = seed};
}

Results Arena::results() const {
  Results strips;
  for (std::size_t i = 0; i < sizes_.tensors.size(); ++i) {
    if (sizes_.tensors[i].is_result()) strips.push_back(strip(i));
  }
  return strips;
}

Vault::Vault(Device& device, const Case& sizes, std::size_t slots, Placement placement)
    : arena_(device, Case{.tensors = sizes.results()}, slots, 0, placement) {}

void Vault::seal(const Results& results, std::uint64_t first_draw, std::size_t calls) const {
  copy_results(arena_.device(), this->results(first_draw), results, calls);
}

}  // namespace kassay
