#pragma once

// The typical times of many steps.

#include "core/subjects/step/reading/periods.hpp"

namespace truepeak::core {

struct SteadySteps {
  TimedSteps traced;  // with the cost of tracing the kernels
  std::vector<Period> periods;
  std::size_t median = 0;
  double events = 0;  // of one step
  double events_in_graphs = 0;
  bool has_settled = false;  // its later steps are as fast as its earlier ones
};

// There must be at least two periods, with a pattern.
SteadySteps summary_of(const GpuTrace& gpu, const Periods& periods);

}  // namespace truepeak::core
