#pragma once

#include "core/records/sweep.hpp"

namespace truepeak::core {

// Sets the points' peaks, and the sweep's cliffs and roofs, from the raw evidence. The points get no ledger: the rules
// are for work that is meant to reach a peak. Throws BadInput if the sweep does not fit the results.
void explain_sweep(DeviceRun& run, Sweep& sweep);

}  // namespace truepeak::core
