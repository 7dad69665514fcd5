#pragma once

#include <optional>
#include <span>

#include "core/evidence/window.hpp"

namespace truepeak::measure {

// A board holds its mean power over the last second at the limit. So whatever disturbs the power, such as a start from
// idle or a pause, comes back once a second as a swing of the clock, until it has faded. A whole second averages that
// out, and a board that was cool needs one to reach its limit.
constexpr double power_cycle_seconds = 1.0;
// From one load straight to another, the clock finds its new level in this time.
constexpr double handover_seconds = 0.08;
// The power is read anew every 100 ms, over the 35 ms before. So until then a reading may be of the work before.
constexpr double reading_lag_seconds = 0.14;
// At the power limit, a shorter window has too few readings to show that it has settled.
constexpr double shortest_window_seconds = 0.28;

constexpr double settle_seconds(bool warm) { return warm ? handover_seconds : power_cycle_seconds; }

struct StoppingRule {
  double window_seconds = power_cycle_seconds;
  bool may_end_early = true;
  std::optional<double> burst_clock_mhz;
  bool paced_by_clock = true;  // otherwise a clock that the power limit lowers later would not slow the work
  // The harness fills these in.
  bool warm = false;             // the load follows another that had the board at its limit
  bool rested = true;            // it follows no load at all, and slow sensors still show an idle board
  bool power_is_instant = true;  // a mean over the last second would hide a swing
  double queued_seconds = 0;     // work that will still run after the stop
};

// A load is `calm` once it is steady and far from the board's limits. It is `done` after its window, or once its
// figure has settled near those limits. Either way, more time would add nothing.
enum class Progress { going, calm, done };

// Judges the samples and readings of a load, from its start.
Progress progress_of(const StoppingRule& rule, std::span<const core::Sample> samples,
                     std::span<const core::Reading> readings);

// The samples that begin `seconds` or more into the load.
std::span<const core::Sample> after(std::span<const core::Sample> samples, double seconds);

// The readings that show the load as it was from then on.
std::span<const core::Reading> after(std::span<const core::Reading> readings, double seconds);

}  // namespace truepeak::measure
