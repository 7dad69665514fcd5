#pragma once

#include <span>

#include "core/subjects/step/reading/periods.hpp"

namespace truepeak::core {

// Processes on one GPU take turns, and a kernel's time includes the turns of the others. All events are on one clock.
Turns turns_in(Period span, const TracedGpu& own, std::span<const TracedGpu* const> others);

}  // namespace truepeak::core
