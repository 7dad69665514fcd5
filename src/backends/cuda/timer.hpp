#pragma once

#include <array>
#include <span>

#include "backends/cuda/context.hpp"
#include "backends/cuda/timer_kernel.hpp"
#include "measure/workload.hpp"

extern "C" const char truepeak_timer_fatbin[];

namespace truepeak::cuda {

// The time between two sets of stamps, and the mean clock of the SMs that are in both.
measure::Timing timing_between(std::span<const Stamp> before, std::span<const Stamp> after);

// It measures the clock itself, because NVML's lags by about 300 ms, and reads 1980 MHz on an H100 that runs tensor
// work at 1600.
std::unique_ptr<measure::Timer> make_timer(Context& context);

}  // namespace truepeak::cuda
