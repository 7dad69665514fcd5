#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/evidence/window.hpp"
#include "measure/held_power.hpp"

namespace truepeak::measure {

// A board holds its mean power over the last second at the limit. So whatever disturbs the power, such as a start from
// idle or a pause, comes back once a second as a swing of the clock, until it has faded. A whole second averages that
// out, and a board that was idle needs one to reach its limit.
constexpr double power_cycle_seconds = 1.0;
// From one load straight to another, the clock finds its new level in this time.
constexpr double handover_seconds = 0.08;
// A shorter window says too little about a load that may be at the power limit.
constexpr double shortest_window_seconds = 0.28;

// The start of a load that does not count, on a board that comes straight from so many seconds of other loads.
constexpr double settle_seconds(double loaded_seconds) {
  return std::max(handover_seconds, power_cycle_seconds - loaded_seconds);
}

struct StoppingRule {
  double window_seconds = power_cycle_seconds;
  bool may_end_early = true;
  std::optional<double> burst_clock_mhz;
  bool paced_by_clock = true;  // otherwise a clock that the power limit lowers later would not slow the work
  // The harness fills these in.
  double loaded_seconds = 0;     // before this load, and without a pause
  bool power_is_instant = true;  // a mean over the last second would hide a swing
  double queued_seconds = 0;     // work that will still run after the stop
};

// For a load that starts from rest, straight after its own bursts. It overshoots for the first half of each swing, so
// it gets the time for a whole one. A user's `duration` never ends early.
StoppingRule rule_from_rest(const core::Window& bursts, std::optional<double> duration);

// Judges the samples and readings of a load, from its start. Once more time would add nothing, it gives the part that
// counts.
std::optional<Part> settled_part(const StoppingRule& rule, std::span<const core::Sample> samples,
                                 std::span<const core::Reading> readings);

// Keeps the samples of that part, and the readings that tell of it.
core::Window cut_to(Part part, const core::Window& load);

}  // namespace truepeak::measure
