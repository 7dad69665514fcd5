#pragma once

#include "core/subjects/watch/bottleneck.hpp"
#include "core/subjects/watch/losses.hpp"

namespace truepeak::core {

Diagnosis diagnose(const WatchedGpu& gpu, const Device& device, const std::optional<Misalignment>& misalignment = {});

}  // namespace truepeak::core
