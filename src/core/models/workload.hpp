#pragma once

#include "core/evidence/evidence.hpp"

namespace truepeak::core {

// The roofline's timing of a workload, carried on by its footprint. `ceiling` is the share of that which its library or
// kernel typically reaches.
Timing timing_of_workload(const Evidence& e, double ceiling);

}  // namespace truepeak::core
