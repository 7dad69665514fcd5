#pragma once

#include "core/subjects/step/work/calls.hpp"

namespace truepeak::core {

struct Fused {
  double bytes = 0;       // that would still go through memory
  bool absorbed = false;  // into the kernel of an earlier call
};

// What each call would be if a compiler fused it with its neighbours. Nothing for a call that no compiler fuses, or
// whose sizes are unknown.
std::vector<std::optional<Fused>> fuse_chains(const Plan& plan);

}  // namespace truepeak::core
