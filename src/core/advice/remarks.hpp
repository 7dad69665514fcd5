#pragma once

// The advice and the guesses that no single step of a ledger gives.

#include <optional>
#include <vector>

#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// For someone else's result: where it stands, what may account for its remainder, and which flags would tell more.
Remarks remarks_on_reported(const Evidence& e, const Standing& standing, const Ledger& ledger);

// For any result of truepeak's own that is outside the healthy range. The metric chooses the unit, such as TOPS.
Remarks remarks_on_range(const Standing& standing, const Ledger& ledger, std::optional<Metric> metric = {});

// The same with guesses, for a result that has a peak on the data sheet.
Remarks remarks_on_measured(const Evidence& e, const Standing& standing, const Ledger& ledger);

// What can change under unchanged code, for a result that fell to this share of an earlier one.
std::vector<Candidate> guesses_at_a_fall(const Evidence& e, double share);

}  // namespace truepeak::core
