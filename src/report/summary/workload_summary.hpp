#pragma once

#include <string>

#include "core/records/run.hpp"
#include "report/layout/table.hpp"

namespace truepeak::report {

// What sets a workload's result apart from the others of its id, as in "fp64, power-law".
std::string problem_of(const core::Params& params);

// These are empty if the run has no such results.
Table workloads_table(const core::DeviceRun& run);
Table speedups_table(const core::DeviceRun& run);
std::string interactions_sentence(const core::DeviceRun& run);

inline constexpr const char* speedups_key =
    "The library's name is followed by its threads. The speed-up is the GPU's over the CPU's. The last column also "
    "counts "
    "the time to copy the data to the GPU and back.";

// "12.3x", or a dash.
std::string times_text(std::optional<double> ratio);

// "FFTW on 16 threads".
std::string baseline_text(const core::Speedup& speedup);

// What a workload adds to the figures above its ledger.
Facts workload_facts(const core::Result& result);

}  // namespace truepeak::report
