#pragma once

// Sizes what a watched GPU loses, from the outside in: time without kernels, turns of other processes, empty SMs, the
// clock, and the ceiling of the unit that it uses.

#include <span>

#include "core/rules/rules.hpp"
#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::core {

// What a command's multiplies take, as shares of a GPU's kernel time, and the worst of the misaligned ones.
struct Misalignment {
  double share = 0;       // that misalignment loses
  double misaligned = 0;  // that those multiplies take
  double multiplies = 0;  // that all of them take
  MultiplyCost worst;
};

struct Losses {
  std::vector<Finding> findings;
  std::vector<Concern> concerns;
  std::vector<Throttling> throttling;
  std::optional<Finding> throttle;  // a fault, or a lower clock that matters and can be won back
  std::optional<Signal> busiest;    // of the units, where that is known
  std::optional<double> reached;    // its activity for one process, scaled to the rated clock

  // One that costs nothing if there is none.
  [[nodiscard]] Finding of(Cause cause) const;
};

// `working` must not be empty.
Losses losses_in(std::span<const Interval> working, const Device& device,
                 const std::optional<Misalignment>& misalignment);

}  // namespace truepeak::core
