#pragma once

#include "core/subjects/step/work/calls.hpp"

namespace truepeak::core {

// The period that the step settles at, when the host and the GPU's streams wait for each other as they did in the
// trace.
double replay(const StepSample& sample, const Plan& plan);

}  // namespace truepeak::core
