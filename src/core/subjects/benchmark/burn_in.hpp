#pragma once

// What a stress test's series of rates shows beside its rate.

#include <vector>

#include "core/evidence/conditions.hpp"
#include "core/evidence/pasted.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

struct BurnIn {
  double settled_rate = 0;  // of the last third; 0 if the test gave none
  std::vector<Concern> concerns;
};

BurnIn burn_in_of(const ComputeRate& rate, const Conditions& conditions);

}  // namespace truepeak::core
