#pragma once

#include <optional>
#include <span>

#include "core/evidence/window.hpp"

namespace truepeak::measure {

// Under its power limit a board's clock swings by about 3% either way, once a second. So a window
// spans one whole swing, and a board that was cool needs one to reach its limit.
constexpr double power_cycle_seconds = 1.0;
// From one power-limited load straight to another, the clock finds its new level in this time.
constexpr double handover_seconds = 0.12;
constexpr double shortest_window_seconds = 0.15;

constexpr double settle_seconds(bool warm) { return warm ? handover_seconds : power_cycle_seconds; }

struct StoppingRule {
  double window_seconds = power_cycle_seconds;
  bool may_end_early = true;
  std::optional<double> burst_clock_mhz;
  // The harness fills these in.
  bool warm = false;          // the load follows another that had the board at its limit
  double queued_seconds = 0;  // work that will still run after the stop
};

// A load is `done` after its window, or once it keeps its burst's clock on a warm board. It is `calm`
// once it is steady and far from the board's limits. Either way, more time would add nothing.
enum class Progress { going, calm, done };

// Judges the samples of a load, from its start.
Progress progress_of(const StoppingRule& rule, std::span<const core::Sample> samples,
                     const std::optional<core::Reading>& latest);

// The samples that begin `seconds` or more into the load.
std::span<const core::Sample> after(std::span<const core::Sample> samples, double seconds);

}  // namespace truepeak::measure
