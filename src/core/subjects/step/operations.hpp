#pragma once

// The table of a step's operations, and its timeline.

#include "core/subjects/step/exposure.hpp"
#include "core/subjects/step/losses.hpp"

namespace truepeak::core {

void list_operations(const StepSample& sample, const Plan& plan, const std::vector<CallLosses>& losses,
                     const Exposure& exposure, ProfiledStep& step);

}  // namespace truepeak::core
