#pragma once

#include "app/checkup/checkup.hpp"
#include "app/devices/failures.hpp"

namespace truepeak::app {

// Measures these cases of workloads, and adds them to `results`. Each has large inputs and a library's plans, so they
// run one at a time.
void run_workloads(const OpenDevice& opened, std::span<const measure::Benchmark> cases, const Plan& plan,
                   const Observer& observer, Failures& failures, std::vector<core::Result>& results);

}  // namespace truepeak::app
