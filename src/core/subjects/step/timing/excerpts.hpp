#pragma once

// Parts of what the recorder has sent, each of which makes a trace. The events must be sorted by start.

#include "core/subjects/step/timing/steadiness.hpp"

namespace truepeak::core {

// The events that start in it, on the same board.
TracedGpu part_of(const TracedGpu& gpu, Period period);

TracedGpu steps_around_the_median(const TracedGpu& gpu, const SteadySteps& steady);

// The events that were launched since the host's calls have been recorded.
TracedGpu launched_part(const Trace& trace, const TracedGpu& gpu);

// A call of the runtime has one of the driver inside it.
std::deque<HostEvent> outermost_calls(std::deque<HostEvent> calls);

}  // namespace truepeak::core
