#pragma once

#include <span>

#include "core/subjects/step/timing/steadiness.hpp"

namespace truepeak::core {

// Processes on one GPU take turns, and a kernel's time includes the turns of the others. All events are on one clock.
Turns turns_in(std::span<const Period> steps, const TracedGpu& own, std::span<const TracedGpu* const> others);

// Another program's kernels are not seen. Its turns show as kernels that now and then take a time slice longer than
// they do in other steps.
Turns with_strangers(Turns turns, std::uint64_t strangers, const GpuTrace& gpu, const SteadySteps& steady);

}  // namespace truepeak::core
