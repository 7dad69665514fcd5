#pragma once

#include <string>

#include "core/records/run.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

// What sets a workload's result apart from the others of its id, as in "fp64, power-law".
std::string problem_of(const core::Params& params);

// A row for each workload, and then the speed-ups over the CPU. Nothing if there are no workloads.
std::string render_suite(const core::DeviceRun& run, const Style& style);

// "12.3x", or a dash.
std::string times_text(std::optional<double> ratio);

// "FFTW on 16 threads".
std::string baseline_text(const core::Speedup& speedup);

// What a workload adds to the figures above its ledger.
Facts workload_facts(const core::Result& result);

}  // namespace truepeak::report
