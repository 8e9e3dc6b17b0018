#include "qualify/oracle.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "qualify/tolerance.hpp"

namespace kassay {
namespace {

/// Copies one tensor between its own dtype and the oracle's.
void convert(Device& device, const Tensor& tensor, const Strip& narrow, const Strip& wide, Conversion how) {
  if (is_floating(tensor.dtype)) {
    how.narrow = narrow.at(0);
    how.wide = wide.at(0);
    how.elements = tensor.elements();
    how.dtype = tensor.dtype;
    device.convert(how);
  } else if (how.direction == Conversion::Direction::widen) {
    device.copy(wide, narrow, 1);
  } else {
    device.copy(narrow, wide, 1);
  }
}

void widen_inputs(const Arena& inputs, const Arena& exact, double jitter, std::uint64_t seed) {
  const std::vector<Tensor>& tensors = inputs.sizes().tensors;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].is_read()) continue;
    // The low bits of a seed only permute indices, so tensors differ in the high ones.
    convert(inputs.device(), tensors[i], inputs.strip(i), exact.strip(i),
            {.jitter = std::min(jitter, jitter_of(tensors[i], inputs.sizes())), .seed = seed + (i << 40U)});
  }
  exact.poison(1, seed);
}

}  // namespace

Oracle::Oracle(std::unique_ptr<Worker> worker, std::string source, DeviceKind kind, Need need)
    : worker_(std::move(worker)), source_(std::move(source)), kind_(kind), need_(need) {}

Oracle::Answer Oracle::consult(const Arena& inputs, double jitter, std::uint64_t seed) {
  return answer(inputs, jitter, seed, Wanted::both);
}

Vault Oracle::disturbed(const Arena& inputs, double jitter, std::uint64_t seed) {
  return answer(inputs, jitter, seed, Wanted::disturbed).disturbed;
}

void Oracle::excuse(const Case& sizes, const Finding& failure) const {
  if (need_ == Need::optional) return;
  throw UsageError(
      fmt::format("{}: the oracle failed on case {}: {}", source_, sizes.name, failure.observed));
}

Oracle::Answer Oracle::answer(const Arena& inputs, double jitter, std::uint64_t seed, Wanted wanted) try {
  Device& device = inputs.device();
  const Case& sizes = inputs.sizes();
  const std::unique_ptr<Device> host = device.info().id.kind == kind_ ? nullptr : open_device({});
  Answer answer{Arena(device, widened(sizes), 1, 0, host ? Placement::sealed : Placement::shared),
                Vault(device, sizes, 1)};
  const std::optional<Arena> on_host = host ? std::optional(Arena(*host, widened(sizes), 1)) : std::nullopt;
  const Arena& shared = on_host ? *on_host : answer.exact;
  shared.bind(*worker_);

  widen_inputs(inputs, answer.exact, jitter, seed);
  run(answer.exact, shared);
  const std::vector<Tensor> results = sizes.results();
  const Results narrow = answer.disturbed.results();
  const Results wide = answer.exact.results();
  for (std::size_t i = 0; i < results.size(); ++i) {
    convert(device, results[i], narrow[i], wide[i], {.direction = Conversion::Direction::narrow});
  }
  if (jitter > 0 && wanted == Wanted::both) {
    widen_inputs(inputs, answer.exact, 0, seed);
    run(answer.exact, shared);
  }
  (void)worker_->ask(Unbind{});
  return answer;
} catch (const OutOfMemory& error) {
  throw ArmFailure({.code = "run.out_of_memory", .observed = error.what()});
} catch (const ArmFailure&) {
  worker_->restart();  // which also frees what it held
  throw;
}

void Oracle::run(const Arena& exact, const Arena& shared) {
  Device& device = exact.device();
  const std::span copy(shared.workspace().base, shared.workspace().layout.slot_bytes);
  if (&shared != &exact) device.download(copy, exact.workspace().base);
  device.finish();
  (void)worker_->ask(TurnPlan{.memory = Memory::release});
  if (&shared != &exact) device.upload(exact.workspace().base, copy);
}

}  // namespace kassay
