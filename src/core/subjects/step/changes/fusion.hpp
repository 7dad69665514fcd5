#pragma once

#include "core/subjects/step/calls.hpp"

namespace truepeak::core {

// For each call, the bytes that would still go through memory if a compiler fused it with its neighbours. Nothing for
// a call that no compiler fuses, or whose sizes are unknown.
std::vector<std::optional<double>> fused_bytes(const Plan& plan);

}  // namespace truepeak::core
