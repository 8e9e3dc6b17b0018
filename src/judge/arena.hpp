// The judge's view of a case's memory: the buffer that it shares with workers, and its private copies.
#pragma once

#include "base/finding.hpp"
#include "device/device.hpp"
#include "device/layout.hpp"
#include "judge/worker.hpp"

namespace kassay {

/// One strip for each of a case's results, in the order of Case::results.
using Results = std::vector<Strip>;

/// The same results, starting at a later call.
[[nodiscard]] Results from_call(Results results, std::size_t call);

void copy_results(Device& device, const Results& to, const Results& from, std::size_t calls);

class Arena {
 public:
  Arena(Device& device, Case sizes, std::size_t slots, std::size_t sweep_bytes = 0,
        Placement placement = Placement::shared);

  /// Has the worker map the buffer.
  void bind(Worker& worker) const;

  /// After a failure that does not count against the worker: restarts and binds it, unless it can go on as it
  /// is.
  void revive(Worker& worker, const ArmFailure& failure) const;

  /// Floating outputs become NaN. An integer has no such value, so it gets bytes that change with `noise`.
  void poison(std::size_t calls, std::uint64_t noise) const;

  /// Checksums of all that an arm must leave alone: the inputs, and the guard bands between tensors.
  [[nodiscard]] std::vector<std::uint64_t> fingerprint(std::size_t calls, std::uint64_t key) const;

  /// What it means that the fingerprint's element at this index has changed.
  [[nodiscard]] const Finding& damage(std::size_t index) const { return damages_.at(index); }

  void restore_guards() const;

  /// Reads the memory that evictions sweep, if the arena has any.
  void evict() const;

  [[nodiscard]] Strip strip(std::size_t tensor) const;
  /// One that only clamps the tensor to its range.
  [[nodiscard]] Rewrite rewrite_of(std::size_t tensor, std::size_t slot, std::uint64_t seed) const;
  [[nodiscard]] Results results() const;
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const Case& sizes() const { return sizes_; }
  [[nodiscard]] const Workspace& workspace() const { return workspace_; }

 private:
  [[nodiscard]] Strip stretch(std::size_t begin, std::size_t end) const;

  Device* device_;
  Case sizes_;
  Workspace workspace_;
  std::unique_ptr<Buffer> buffer_;
  std::vector<Strip> guards_;
  std::vector<Strip> untouchable_;
  std::vector<Finding> damages_;
};

/// A ring of copies of results, where no arm can reach them.
class Vault {
 public:
  Vault(Device& device, const Case& sizes, std::size_t slots, Placement placement = Placement::sealed);

  void seal(const Results& results, std::uint64_t first_draw, std::size_t calls) const;
  [[nodiscard]] Results results(std::uint64_t first_draw = 0) const {
    return from_call(arena_.results(), first_draw);
  }

 private:
  Arena arena_;
};

}  // namespace kassay
