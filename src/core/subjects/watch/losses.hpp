#pragma once

// Sizes what a watched GPU loses, from the outside in: time without kernels, turns of other processes, empty SMs, the
// clock, and the ceiling of the unit that it uses.

#include <span>

#include "core/ledger/account.hpp"
#include "core/subjects/watch/multiply_costs.hpp"

namespace truepeak::core {

struct WatchedLosses {
  std::vector<Finding> findings;
  std::vector<Concern> concerns;
  std::vector<Throttling> throttling;
  std::optional<Finding> throttle;  // a fault, or a lower clock that matters and can be won back
  std::optional<Signal> busiest;    // of the units, where that is known
  std::optional<double> reached;    // its activity for one process, scaled to the rated clock

  // One that costs nothing if there is none.
  [[nodiscard]] Finding of(Cause cause) const;
};

// The clock's part alone: the distance to the rated clock of `metric`, split among its causes interval by interval.
WatchedLosses clock_losses(std::span<const Interval> working, const Device& device, Metric metric);

// `working` must not be empty.
WatchedLosses losses_in(std::span<const Interval> working, const Device& device,
                        const std::optional<Misalignment>& misalignment);

}  // namespace truepeak::core
