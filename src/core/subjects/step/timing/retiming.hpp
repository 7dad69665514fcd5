#pragma once

#include "core/subjects/step/reading/sample.hpp"

namespace truepeak::core {

// A detailed trace shows what a step does, but slows it. This gives the sample the times that were measured over many
// steps without that: the kernels' own, and the host's that leads to the measured period.
void retime(StepSample& sample, const TimedSteps& timed);

}  // namespace truepeak::core
