#pragma once

#include "core/records/result.hpp"
#include "core/records/run.hpp"

namespace truepeak::core {

// Sets the peak, the ledger and the place on the roofline of a result of the group `workloads`.
void explain_workload(const Device& device, Result& result, bool other_work_seen);

// The same for a `cache` benchmark. Its peak is what the SMs can read at the boost clock.
void explain_cache(const Evidence& e, double got, Result& result);

// Of a measured n-body run; nothing for other work.
std::optional<double> interactions_per_second(const Result& result);

// Gives each workload of a GPU its speed-up, if the run has the CPU's result for the same kind of problem.
void compare_with_cpu(BenchmarkRun& run);

}  // namespace truepeak::core
