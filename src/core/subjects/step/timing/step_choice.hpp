#pragma once

// Which of the things that repeat in a running program is its step.

#include "core/subjects/step/reading/periods.hpp"

namespace truepeak::core {

constexpr std::size_t fewest_steps = 4;
constexpr double nearly_all = 0.9;
constexpr double least_cover = 0.75;  // of the events

// `likely` is tried first. They have no pattern if nothing repeats.
Periods steps_in(const GpuTrace& gpu, const std::optional<StepPattern>& likely);

// The share of the events that lie in such steps.
double cover_of(const GpuTrace& gpu, const std::vector<Period>& periods);

bool has_event(const GpuTrace& gpu, Period period, GpuEventKind kind);

}  // namespace truepeak::core
