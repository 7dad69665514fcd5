#pragma once

#include <optional>
#include <span>

#include "core/window.hpp"

namespace truepeak::measure {

// Under its power limit a board's clock swings by about 3% either way, once a second. So a window
// spans one whole swing, and a board that was cool needs one to reach its limit.
constexpr double power_cycle_seconds = 1.0;
// From one power-limited load straight to another, the clock finds its new level in this time.
constexpr double handover_seconds = 0.12;
constexpr double shortest_window_seconds = 0.15;

struct StoppingRule {
  double settle_seconds = power_cycle_seconds;
  double window_seconds = power_cycle_seconds;
  bool may_end_early = true;
};

// `calm`: the rate is steady and the board is far from its limits, so more time would add nothing.
enum class Progress { going, calm, done };

// Judges the samples of a load, from its start.
Progress progress_of(const StoppingRule& rule, std::span<const core::Sample> samples,
                     const std::optional<core::Reading>& latest);

// The samples that begin `seconds` or more into the load.
std::span<const core::Sample> after(std::span<const core::Sample> samples, double seconds);

}  // namespace truepeak::measure
