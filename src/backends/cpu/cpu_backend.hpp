#pragma once

#include <memory>

#include "measure/workload.hpp"

namespace truepeak::cpu {

// Starts a thread on each usable core, and measures the clock.
std::unique_ptr<measure::Target> open_cpu();

}  // namespace truepeak::cpu
