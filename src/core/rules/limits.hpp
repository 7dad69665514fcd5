#pragma once

// The range outside which a result is called into question.

#include <span>

#include "core/rules/rules.hpp"

namespace truepeak::core {

// The width of the port through which an SM reads L2.
constexpr double most_l2_bytes_a_cycle = 64;

// What one call from Python, or one with a wait for its end, costs at most.
constexpr double slowest_call_seconds = 40e-6;

// The most that the hardware could give at the highest clock that it can run.
double physical_limit(const Evidence& e, std::span<const Finding> findings);

// The low edges of what healthy boards give in tuned work, as shares of what the findings explain.
Edges healthy_edges(const Evidence& e, std::span<const Finding> findings);

// The same for one of truepeak's own kernels that has this typical range.
Edges measured_edges(const Evidence& e, const Typical& range);

}  // namespace truepeak::core
