#pragma once

// The advice on someone else's result that no single step gives.

#include <string>
#include <vector>

#include "core/rules/limits.hpp"

namespace truepeak::core {

// Where the result stands, what may account for its remainder, and which flags would settle what is open.
Remarks remarks_on_reported(const Evidence& e, const Standing& standing, const Ledger& ledger);

}  // namespace truepeak::core
