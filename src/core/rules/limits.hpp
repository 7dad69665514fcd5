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

// Of a result against what the same code gave earlier, or on a twin, as shares of that. The code's own losses are in
// both figures, so a fall is the machine's.
Edges edges_against_before(const Evidence& e);

// Whether an earlier figure was given that this board can give. Any other is left out.
bool has_possible_before(const Evidence& e, const Account& account);

// Adds the step from the rate of a healthy board in its default state, `usual`, to the earlier result, and holds the
// result to that one too.
void hold_to_before(const Evidence& e, double usual, Account& account);

}  // namespace truepeak::core
