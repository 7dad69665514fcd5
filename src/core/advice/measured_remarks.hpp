#pragma once

// What is said of a result that truepeak measured itself.

#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// For any such result that is outside the healthy range.
Remarks remarks_on_range(const Standing& standing, const Ledger& ledger, Scale scale);

// The same with guesses, for one that has a peak on the data sheet.
Remarks remarks_on_measured(const Evidence& e, const Standing& standing, const Ledger& ledger);

}  // namespace truepeak::core
