#pragma once

// Tracing adds about a microsecond to each launch, which is a tenth of a step that the host limits. So such a step is
// timed once more, in a pause of the tracing. The driver numbers each kernel, traced or not, and the numbers before and
// after the pause give the steps that ran in it.

#include "core/subjects/step/timing/steadiness.hpp"

namespace truepeak::core {

bool needs_a_pause(const SteadySteps& steady);

// `gpu` holds the steady steps and then, from `resumed` on, the events after the pause. They are sorted by start.
// Nothing if too little has run.
std::optional<double> untraced_seconds(const SteadySteps& steady, const TracedGpu& gpu, Nanoseconds resumed);

// Whether it is too far from the traced time for tracing to be the reason.
bool shows_another_pace(const SteadySteps& steady, double untraced);

// Without `measured`, only the little that tracing costs on the GPU is taken off.
TimedSteps without_tracing(const SteadySteps& steady, std::optional<double> measured);

}  // namespace truepeak::core
