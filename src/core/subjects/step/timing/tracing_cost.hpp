#pragma once

// Tracing adds about a microsecond to each launch, which is a tenth of a step that the host limits. So such a step is
// timed once more, in a way that costs nothing.

#include "core/subjects/step/timing/steadiness.hpp"

namespace truepeak::core {

enum class SecondLook {
  none,
  // The driver numbers each kernel, traced or not. The numbers before and after a pause in the tracing give the steps
  // that ran in it.
  by_launch_numbers,
  // Kernels in a graph have no such numbers, but a graph can be timed as a whole.
  by_whole_graphs,
};

SecondLook second_look_at(const SteadySteps& steady);

// `gpu` holds the steady steps and then, from `resumed` on, the events of the second look or those after it. They are
// sorted by start. Nothing if the program did other work meanwhile, or if too little of it has run.
std::optional<double> untraced_seconds(const SteadySteps& steady, const Trace& trace, const TracedGpu& gpu,
                                       Nanoseconds resumed);

// Without `measured`, only the little that tracing costs on the GPU is taken off.
TimedSteps without_tracing(const SteadySteps& steady, std::optional<double> measured);

}  // namespace truepeak::core
