#pragma once

// What the same code gave earlier, or on a twin. The code's own losses are in both figures, so a fall is the machine's.

#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// Of a result against the earlier one, as shares of it.
Edges edges_against_before(const Evidence& e);

// Adds the step from the rate of a healthy board in its default state, `usual`, to the earlier result, and holds the
// result to that one too.
void hold_to_before(const Evidence& e, double usual, Account& account);

}  // namespace truepeak::core
