#pragma once

// Reads from a trace what each kernel and each call of the host waited for, so that the step can be replayed.

#include "core/base/quantity.hpp"
#include "core/subjects/step/reading/sample.hpp"

namespace truepeak::core {

// Between two kernels that are both queued, as a trace shows it. A longer pause has some other cause.
constexpr double queued_gap_seconds = 1.3e-6;
constexpr double longest_queued_gap_seconds = 20e-6;
// What tracing adds to each kernel on the GPU, as measured on an H100 and an H200.
constexpr double profiler_gap_seconds = 0.25e-6;

constexpr double seconds_between(Nanoseconds from, Nanoseconds to) { return static_cast<double>(to - from) / giga; }

// Fills in the host's moves, and what the activities wait for. `events` are those of the sample's activities.
void read_schedule(const GpuTrace& gpu, Period period, std::span<const GpuEvent* const> events, StepSample& sample);

}  // namespace truepeak::core
