#pragma once

// The bytes that PyTorch's memory-bound operations must move.

#include "core/subjects/step/reading/sample.hpp"
#include "core/subjects/step/work/demand.hpp"

namespace truepeak::core {

// `kernel` is the call's main one, and `blocks` and `copied_bytes` are sums over all of them.
Demand traffic_demand(Family family, const Origin* origin, const KernelName& kernel, double blocks,
                      double copied_bytes);

// By the operation's name or, without one, the kernel's. Nothing for work that is not known to be memory-bound.
std::optional<Family> family_of(const Origin* origin, const KernelName& kernel);

}  // namespace truepeak::core
