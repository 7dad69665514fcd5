#pragma once

#include <span>
#include <vector>

#include "core/evidence/evidence.hpp"

namespace truepeak::core {

// Splits the loaded samples of a log into the usual state, which comes first, and the spells in which a fault, heat or
// nothing that the log shows held the clock lower. There must be a sample.
std::vector<Spell> spells_in(std::vector<Reading> readings);

}  // namespace truepeak::core
