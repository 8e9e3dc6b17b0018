// The judge of one device in a batch. It is a process of its own, so that its crash, or the loss of its CUDA
// context, costs a retry and not the batch.
#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// Carries out orders until the channel closes or the harness fails. `model` has the device and all else but
/// the files, and `options` is the same as words for `compare`. Up to `compilers` build ahead.
void serve_orders(int channel, const Job& model, const std::vector<std::string>& options,
                  std::size_t compilers);

}  // namespace kassay
