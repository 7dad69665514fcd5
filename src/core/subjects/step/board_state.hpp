#pragma once

// What the board's sensors, and the program's other processes, add to the ledger of a step that was recorded live.

#include "core/ledger/account.hpp"
#include "core/subjects/step/work/costs.hpp"

namespace truepeak::core {

// The clock that the driver showed while the steps ran.
std::optional<double> clock_read_in(const StepSample& sample);

// Whether other processes had the GPU for long enough to blur the step's times.
bool takes_turns(const StepSample& sample);

struct Throttling {
  std::optional<Finding> cause;  // its `kept` is of the rated clock
  std::vector<Concern> concerns;
};

// `arithmetic` is what most of the step computes in.
Throttling throttling_in(const StepSample& sample, Metric arithmetic);

}  // namespace truepeak::core
