#pragma once

#include "core/subjects/step/work/calls.hpp"

namespace truepeak::core {

// The period that the step settles at, when the host and the GPU's streams wait for each other as they did in the
// trace.
double replay(const StepSample& sample, const Plan& plan);

// Times count from the step's start.
struct ReplayedStep {
  struct Run {
    double start = 0;
    double gap = 0;
    double latency = 0;
    bool held_by_host = false;
  };

  double seconds = 0;
  std::vector<Run> activities;
  std::vector<double> moves;  // when the host ends each
};

ReplayedStep replay_in_full(const StepSample& sample, const Plan& plan);

}  // namespace truepeak::core
