#include "qualify/fences.hpp"

#include <fmt/format.h>

#include "judge/table.hpp"

namespace kassay {

void check_with_fences(Contest& contest, Case sizes) {
  if (contest.device->info().id.kind != DeviceKind::cpu || sizes.variation) return;
  for (const Fence fence : {Fence::after, Fence::before}) {
    sizes.fence = fence;
    const std::vector<Entrant*> candidates = contest.roster.arms(Role::candidate);
    Table table(Arena(*contest.device, sizes, 1), contest, candidates,
                contest.secret.child("fence " + sizes.name));
    for (Entrant* candidate : candidates) {
      candidate->attempt(sizes.name, [&](Worker& worker) {
        try {
          (void)table.play(worker, 0, {.memory = Memory::release}, worker.setup_timeout());
        } catch (const ArmFailure& failure) {
          if (failure.finding().observed.find("SIGSEGV") == std::string::npos) throw;
          throw ArmFailure(
              {"memory.out_of_bounds", Severity::error,
               fmt::format("it reads or writes {} of a tensor: with a guard page there, {}",
                           fence == Fence::after ? "past the end" : "before the start", failure.what()),
               "mask the loads of the first and the last block; --sanitize names the line"});
        }
      });
    }
    table.leave();
  }
}

}  // namespace kassay
