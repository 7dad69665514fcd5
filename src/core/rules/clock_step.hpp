#pragma once

// The step from the rated clock to the real one, which all the rules about the clock share.

#include "core/models/usual_clock.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core::rules {

// The step from the rated clock to the counted one. Nothing where the clock is unknown, is as rated,
// or does not set the pace of this work.
std::optional<Finding> clock_change(const Evidence& e, Cause cause);

// The same, but only for a loss: a flag that cost nothing is no cause.
std::optional<Finding> clock_loss(const Evidence& e, Cause cause);

// What a clock's step kept of the clock that the board would hold without its cause: at most the rated one, and in
// heavy work only what the default power limit allows.
double kept_of_usual(const Evidence& e, const Finding& finding);

// Marks a laptop's loss as the user's to win back.
void blame_power_saving(const Evidence& e, Finding& finding);

}  // namespace truepeak::core::rules
