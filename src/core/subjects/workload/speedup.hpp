#pragma once

#include "core/records/run.hpp"

namespace truepeak::core {

// Gives each workload of a GPU its speed-up, if the run has the CPU's result for the same kind of problem.
void compare_with_cpu(BenchmarkRun& run);

}  // namespace truepeak::core
