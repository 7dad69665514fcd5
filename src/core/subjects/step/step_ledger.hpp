#pragma once

#include "core/subjects/step/exposure.hpp"
#include "core/subjects/step/losses.hpp"

namespace truepeak::core {

// `step` must have its lengths, its fixes and its operations.
Ledger step_ledger(const StepSample& sample, const Plan& plan, const CostModel* model,
                   const std::vector<CallLosses>& losses, const Exposure& exposure, const ProfiledStep& step);

}  // namespace truepeak::core
