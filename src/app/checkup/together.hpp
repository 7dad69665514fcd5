#pragma once

#include <functional>

#include "app/checkup/lockstep.hpp"
#include "app/checkup/run.hpp"

namespace truepeak::app {

using MeasureInStep = std::function<void(const OpenDevice&, Lockstep::Member&, RunOutcome&)>;

// Opens each GPU and measures it on a thread of its own, into an outcome of its own. Adds those up in the GPUs' order.
void on_all_gpus_together(const DeviceChoice& choice, const Observer& observer, RunOutcome& outcome,
                          const MeasureInStep& measure);

}  // namespace truepeak::app
