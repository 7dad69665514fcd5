#pragma once

#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// Adds what else than the device could account for a result outside the healthy range.
void add_doubts(const Evidence& e, Account& account);

// The same, for work of which nothing is known. The account must hold its concerns.
void add_doubts_about_any_work(const Evidence& e, Account& account);

// The part of that which holds for any work: that the device is not ours alone.
std::optional<Doubt> sharing_doubt(const Evidence& e);

inline constexpr const char* unconfirmed_doubt =
    "This hardware's rate per clock cycle is not confirmed, so the peak may be wrong.";
inline constexpr const char* unmeasured_doubt =
    "What healthy boards of this kind reach in this work is only an estimate; the check-up tests the board.";

}  // namespace truepeak::core
