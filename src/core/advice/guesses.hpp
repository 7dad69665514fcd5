#pragma once

#include <span>
#include <vector>

#include "core/rules/limits.hpp"

namespace truepeak::core {

// Below this share of what the steps explain, the user's own code has something worth looking for.
constexpr double code_loses_below = 0.85;

// The known mistakes that would account for the remainder of someone else's result: likeliest first, three at most.
std::vector<Candidate> guesses_for(const Evidence& e, const Standing& standing, std::span<const Step> steps);

// What changes under unchanged code, for a result that fell to this share of an earlier one.
std::vector<Candidate> guesses_at_a_fall(const Evidence& e, double share);

}  // namespace truepeak::core
