#pragma once

// Splits each call's time among the causes.

#include <map>

#include "core/subjects/step/work/costs.hpp"

namespace truepeak::core {

struct CallLosses {
  double at_peak = 0;
  std::map<Cause, double> seconds;  // with `at_peak`, they add up to the call's time
  std::optional<double> attainable;
};

std::vector<CallLosses> losses_of(const StepSample& sample, const Plan& plan, const CostModel* model);

}  // namespace truepeak::core
