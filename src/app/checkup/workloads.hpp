#pragma once

#include <span>

#include "app/checkup/checkup.hpp"
#include "app/devices/open_device.hpp"

namespace truepeak::app {

// Measures and explains these cases of workloads, and adds them to `checked`. Each has large inputs and a library's
// plans, so they run one at a time.
void run_suite(const OpenDevice& opened, std::span<const measure::Benchmark> cases, const Plan& plan,
               const Observer& observer, Checked& checked);

}  // namespace truepeak::app
