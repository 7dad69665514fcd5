#pragma once

// Gives every instant of a step to one owner, although streams overlap.

#include "core/subjects/step/reading/sample.hpp"

namespace truepeak::core {

struct Idle {
  double start = 0;
  double seconds = 0;
  Cause cause = Cause::launch_overhead;
};

struct Exposure {
  // For each activity. Kernels that compute share an instant equally. Communication counts only where none runs, and a
  // transfer only where there is no communication either.
  std::vector<double> seconds;
  double waiting_for_ranks = 0;  // of the communication
  std::vector<Idle> idle;

  // In which the GPU had a kernel waiting and nothing running, as when the trace has lost kernels.
  [[nodiscard]] double unaccounted_seconds() const;
  [[nodiscard]] double idle_seconds() const;
};

Exposure exposure_of(const StepSample& sample);

}  // namespace truepeak::core
