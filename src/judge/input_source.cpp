#include "judge/input_source.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "device/elements.hpp"

namespace kassay {
namespace {

class Generator : public InputSource {
 public:
  explicit Generator(std::uint64_t constant_seed) : constant_seed_(constant_seed) {}

  void fill(const Arena& arena, std::span<const std::uint64_t> seeds, Family family) override {
    for (std::size_t i = 0; i < arena.sizes().tensors.size(); ++i) {
      const Tensor& tensor = arena.sizes().tensors[i];
      if (!tensor.is_read()) continue;
      std::vector<std::uint64_t> own;
      for (const std::uint64_t seed : seeds)
        own.push_back(mix64((tensor.constant ? constant_seed_ : seed) + i * golden_ratio));
      const Distribution values =
          tensor.range ? Distribution{false, tensor.range->low, tensor.range->high} : Distribution{};
      arena.device().fill(arena.strip(i), tensor.dtype, values, own);
      for (std::size_t slot = 0; slot < own.size() && varies(family, tensor); ++slot) {
        Rewrite rewrite = arena.rewrite_of(i, slot, mix64(own[slot]));
        rewrite.spread = spread_of(family);
        arena.device().rewrite(rewrite);
      }
    }
  }

 private:
  std::uint64_t constant_seed_;
};

class Supplier : public InputSource {
 public:
  explicit Supplier(std::unique_ptr<Worker> worker) : worker_(std::move(worker)) {}

  void bind(const Arena& arena) override {
    blaming_the_problem([&] { arena.bind(*worker_); });
  }

  void unbind() override {
    blaming_the_problem([&] { (void)worker_->ask(Unbind{}); });
  }

  void fill(const Arena& arena, std::span<const std::uint64_t> seeds, Family family) override {
    arena.device().finish();  // the last turn's results may still be on their way into a vault
    blaming_the_problem([&] {
      try {
        (void)worker_->ask(Fill{{seeds.begin(), seeds.end()}, spread_of(family)});
      } catch (const ArmFailure& failure) {
        if (family != Family::own) arena.revive(*worker_, failure);  // only this family is lost
        throw;
      }
    });
  }

  [[nodiscard]] Worker* worker() const override { return worker_.get(); }

 private:
  template <class Action>
  static void blaming_the_problem(Action action) {
    try {
      action();
    } catch (const ArmFailure& failure) {
      throw UsageError(fmt::format("the problem could not make its inputs: {}", failure.what()));
    }
  }

  std::unique_ptr<Worker> worker_;
};

}  // namespace

std::unique_ptr<InputSource> generated_inputs(std::uint64_t constant_seed) {
  return std::make_unique<Generator>(constant_seed);
}

std::unique_ptr<InputSource> inputs_from(std::unique_ptr<Worker> worker) {
  return std::make_unique<Supplier>(std::move(worker));
}

}  // namespace kassay
