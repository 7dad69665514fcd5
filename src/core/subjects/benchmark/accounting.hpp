#pragma once

#include <optional>

#include "core/catalog/typical.hpp"
#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// From the expected figure, or else the board's peak, by the rules.
Account account_of(Evidence evidence);

// The ledger of that account.
Ledger account_for(Evidence evidence, std::optional<double> got);

// The rate that the steps end at, and the edges below it. The board must have a peak for the work.
Typical healthy_range(Evidence evidence);

// The evidence with the model's timing of its work, at the clock that was given or else a typical one.
Evidence with_timing(Evidence evidence);

}  // namespace truepeak::core
