#pragma once

#include <optional>

#include "core/evidence/evidence.hpp"

namespace truepeak::core {

constexpr double dram_start_seconds = 1.4e-6;  // until a stream from memory runs at its full rate

// The same buffers are taken to be used again and again, as in a benchmark's loop. `ceiling` is the share of the peak
// that healthy boards reach in large work of this kind. Nothing for work of unknown size.
std::optional<Timing> timing_of(const Board& board, Metric metric, const Work& work, double clock_mhz, double ceiling);

// The roofline's timing of a workload, carried on by its footprint. `ceiling` is the share of that which its library or
// kernel typically reaches.
Timing timing_of_workload(const Evidence& e, double ceiling);

// A trial's time at the clock of the evidence, by how the model's time follows the clock.
double seconds_at_clock(const Evidence& e, const Trial& trial);

// The share of the usual rate per cycle that the board kept in the control experiment, if healthy boards keep more.
std::optional<double> control_shortfall(const Evidence& e);

// The model's timing, with the experiments' times in the place of those that they cover. `kept` is the share of the
// rate that other steps already hold and that the trials lost too.
Timing timing_by_experiment(const Evidence& e, double kept);

// The rate at which L2 feeds a streaming kernel.
double l2_rate(const Board& board);

}  // namespace truepeak::core
