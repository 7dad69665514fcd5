#pragma once

#include "core/records/result.hpp"

namespace truepeak::core {

// Sets the peak and the ledger of a `cache` benchmark. The peak is what the SMs' ports can take at the boost clock.
void explain_cache(const Evidence& e, double got, Result& result);

}  // namespace truepeak::core
