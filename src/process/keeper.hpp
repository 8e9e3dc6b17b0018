// Every process that the judge starts has a keeper as its parent, so that none outlives the judge.
//
// A parent-death signal alone would miss a compiler's children and whatever an arm forks. The keeper adopts
// all of those, and holds one end of a socket, the lifeline. When the judge's end closes, by intent or by
// SIGKILL, the keeper kills everything below it.
//
// The judge's one message on the lifeline says how the child is confined. The keeper stays outside, answers
// the system calls that are referred to it, and holds the child's process group to its caps.
#pragma once

#include <optional>

#include "base/fd.hpp"
#include "confine/confinement.hpp"

namespace kassay {

/// The descriptors with which a started program finds its channel and its lifeline.
constexpr int channel_descriptor = 3;
constexpr int lifeline_descriptor = 4;

/// What the keeper sends on the lifeline: once when its child exists, and once when that has ended.
struct KeeperReport {
  int pid = 0;
  int exit_code = 0;
  int signal = 0;
  /// Why the keeper killed it.
  std::optional<Excess> excess;
};

/// Call on the judge's end, before the keeper starts.
void instruct_keeper(const Fd& lifeline, const std::optional<Confinement>& confinement);

/// Forks, and returns in the child alone: this process becomes its keeper. The child leads a process group,
/// is the only one to hold `channel`, and is confined as instructed.
void continue_in_kept_child(Fd lifeline, int channel);

}  // namespace kassay
