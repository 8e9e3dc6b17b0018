#pragma once

#include "analyse/fitness.hpp"
#include "judge/contest.hpp"

namespace kassay {

/// What is installed, and then what small runs show of the device. It renews the device's stored ceilings.
[[nodiscard]] std::vector<Diagnosis> examine_machine(std::optional<DeviceId> device,
                                                     const Progress& progress);

}  // namespace kassay
