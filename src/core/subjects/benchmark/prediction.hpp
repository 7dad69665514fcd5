#pragma once

#include "core/evidence/evidence.hpp"
#include "core/records/forecast.hpp"

namespace truepeak::core {

// By the steps of a ledger. The board must have a peak for the work, and the work a size.
Prediction predict(const Evidence& evidence);

}  // namespace truepeak::core
