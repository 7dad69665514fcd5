#pragma once

#include "app/profile/profile.hpp"
#include "app/profile/recorders.hpp"

namespace truepeak::app {

// One GPU of one process, whose steps repeat.
struct SteadyGpu {
  RecordedProcess* process = nullptr;
  int number = 0;
  core::SteadySteps steps;
  core::Recorded recorded;  // without the steps

  [[nodiscard]] const core::TracedGpu& traced() const { return process->trace().gpus.at(number); }
};

// Until the GPUs that work are steady. It gives none if the command ends before that, never repeats, or cannot be
// recorded.
std::vector<SteadyGpu> wait_until_steady(Recorders& recorders, double after, const RecordObserver& observer);

}  // namespace truepeak::app
