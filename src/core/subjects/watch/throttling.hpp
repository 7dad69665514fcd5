#pragma once

#include <span>

#include "core/rules/rules.hpp"
#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::core {

// The slowdown's bit flickers on a change of P-state, so one interval with a reason proves nothing.
constexpr double fleeting_seconds = 0.45;

struct ClockAccount {
  std::vector<Finding> findings;  // one for each cause, sized over all the work
  std::vector<Concern> concerns;
  std::vector<Throttling> throttling;
};

// Splits the distance to the rated clock of `metric` among the rules of the clock, interval by interval.
ClockAccount account_for_clock(std::span<const Interval> working, const Device& device, Metric metric);

}  // namespace truepeak::core
