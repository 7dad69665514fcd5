#pragma once

#include "core/evidence.hpp"
#include "core/ledger.hpp"

namespace truepeak::core {

// Walks from the board's peak to `got` by the rules, and judges what remains.
Ledger account_for(const Evidence& evidence, double got);

}  // namespace truepeak::core
