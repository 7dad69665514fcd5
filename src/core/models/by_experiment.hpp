#pragma once

#include "core/evidence/evidence.hpp"

namespace truepeak::core {

// A trial's time at the clock of the evidence, by how the model's time follows the clock.
double seconds_at_clock(const Evidence& e, const Trial& trial);

// The share of the usual rate per cycle that the board kept in the control experiment, if healthy boards keep more.
std::optional<double> control_shortfall(const Evidence& e);

// The model's timing, with the experiments' times in the place of those that they cover. `kept` is the share of the
// rate that other steps already hold and that the trials lost too.
Timing timing_by_experiment(const Evidence& e, double kept);

}  // namespace truepeak::core
