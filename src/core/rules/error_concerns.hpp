#pragma once

#include <vector>

#include "core/evidence/error_counts.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// The rules about a board's counters, whether they were read around a run of so many seconds or pasted.
std::vector<Concern> memory_error_concerns(const Health& health);
std::vector<Concern> link_error_concerns(const Health& health, double seconds);
std::vector<Concern> error_concerns(const Health& health, double seconds);

}  // namespace truepeak::core
