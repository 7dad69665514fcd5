#pragma once

// Tells when a running program has finished loading, compiling and tuning, and repeats one step.

#include "core/subjects/step/timing/step_summary.hpp"

namespace truepeak::core {

struct ProgramSoFar {
  const Trace& trace;
  const TracedGpu& gpu;               // its events are sorted by start
  Nanoseconds last_new_kernel;        // when one first ran
  bool lacks_its_start = false;       // because it had too many events to keep
  bool has_ended = false;             // so that a shorter run of steps must do
  std::optional<StepPattern> likely;  // is tried first
};

// The steps that its latest events are made of, if they have repeated for long enough.
std::optional<SteadySteps> find_steady_steps(const ProgramSoFar& program);

// The lengths of the whole steps of this pattern. `gpu.events` must be sorted by start.
std::vector<double> steps_like(const Trace& trace, const TracedGpu& gpu, const StepPattern& pattern);

}  // namespace truepeak::core
