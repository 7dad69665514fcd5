#pragma once

#include <vector>

#include "core/evidence.hpp"
#include "core/ledger.hpp"

namespace truepeak::core {

// Guesses, likeliest first and three at most, for a result that is far below its steps, and for one
// that is above the physical limit.
std::vector<Candidate> shortfall_candidates(const Evidence& e);
std::vector<Candidate> excess_candidates(const Evidence& e);

}  // namespace truepeak::core
