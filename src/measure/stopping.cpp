#include "measure/stopping.hpp"

#include <algorithm>
#include <cmath>

#include "core/evidence/conditions.hpp"
#include "core/evidence/statistics.hpp"

namespace truepeak::measure {
namespace {

// After a rest, the driver's flags and slower sensors take this long to show a load.
constexpr double waking_seconds = 0.3;
// Shares of the power limit. Over a long load, H100 and H200 boards draw from 98.5% to 100% of it. A window whose power
// is 1% off that has a rate that is off by half as much.
constexpr double held_power_from = 0.98;
constexpr double held_power_to = 1.003;
constexpr double near_the_limit_from = 0.88;
constexpr double clear_of_the_limit_below = 0.975;

bool slowed_by_hardware(const core::Conditions& state) {
  return state.flagged(core::Reason::software_thermal) || state.flagged(core::Reason::hardware_slowdown);
}

bool steady(std::span<const core::Sample> samples) {
  const auto count = static_cast<double>(samples.size());
  return count >= 4 && core::spread(samples) / std::sqrt(count) < 0.004 && std::abs(core::drift(samples)) < 0.01;
}

// For a load that no limit holds back.
Progress progress_at_full_speed(const StoppingRule& rule, std::span<const core::Sample> samples,
                                std::span<const core::Reading> readings) {
  const double seconds = core::combine(samples).seconds;
  const auto loaded = after(samples, handover_seconds);
  if (seconds < (rule.rested ? waking_seconds : reading_lag_seconds) || !steady(loaded)) return Progress::going;
  const bool keeps_clock = rule.burst_clock_mhz && core::combine(loaded).clock_mhz > 0.985 * *rule.burst_clock_mhz;
  const auto fresh = after(readings, 0);
  if (fresh.empty() && !readings.empty()) return Progress::going;
  const core::Conditions state = core::conditions_of(fresh.last(std::min<std::size_t>(fresh.size(), 1)));
  const auto power = state.power_share();
  // Once the board has been at its limit, low power at a low clock is the bottom of a swing.
  const bool may_swing = (rule.warm && !keeps_clock) || seconds >= power_cycle_seconds;
  if (slowed_by_hardware(state)) return Progress::going;
  if (!may_swing && power.value_or(1) < near_the_limit_from) return Progress::calm;
  const bool lasted = core::combine(loaded).seconds + rule.queued_seconds >= shortest_window_seconds;
  const bool stays_there = power ? !rule.paced_by_clock || *power < clear_of_the_limit_below : lasted;
  return rule.warm && keeps_clock && stays_there ? Progress::done : Progress::going;
}

// The clock follows the power. So a part of a swing that draws what a long load does also runs as fast.
bool draws_the_held_power(std::span<const core::Reading> readings) {
  double sum = 0;
  for (const core::Reading& reading : readings) {
    if (!reading.power_w || reading.power_limit_w.value_or(0) <= 0) return false;
    sum += *reading.power_w / *reading.power_limit_w;
  }
  const auto count = static_cast<double>(readings.size());
  return sum > held_power_from * count && sum < held_power_to * count;
}

// Over a whole cycle, as where a limit on the current holds the clock.
bool has_no_swing(std::span<const core::Sample> samples) {
  const auto cycle = after(samples, 2 * handover_seconds);
  if (core::combine(cycle).seconds < power_cycle_seconds) return false;
  const auto [slowest, fastest] = std::ranges::minmax(cycle, {}, core::rate_of);
  return rate_of(fastest) < 1.015 * rate_of(slowest);
}

}  // namespace

std::span<const core::Sample> after(std::span<const core::Sample> samples, double seconds) {
  // A boundary that is only just short of that time will do, which saves a whole sample.
  constexpr double slack_seconds = 0.005;
  for (; !samples.empty() && seconds > slack_seconds; samples = samples.subspan(1)) seconds -= samples.front().seconds;
  return samples;
}

std::span<const core::Reading> after(std::span<const core::Reading> readings, double seconds) {
  return {std::ranges::lower_bound(readings, std::max(seconds, reading_lag_seconds), {}, &core::Reading::seconds),
          readings.end()};
}

Progress progress_of(const StoppingRule& rule, std::span<const core::Sample> samples,
                     std::span<const core::Reading> readings) {
  const double settle = settle_seconds(rule.warm);
  const auto settled = after(samples, settle);
  const double window = settled.empty() ? 0 : core::combine(settled).seconds + rule.queued_seconds;
  if (window >= rule.window_seconds) return Progress::done;
  if (!rule.may_end_early) return Progress::going;
  if (window >= shortest_window_seconds && rule.power_is_instant && draws_the_held_power(after(readings, settle)))
    return Progress::done;
  return has_no_swing(samples) ? Progress::done : progress_at_full_speed(rule, samples, readings);
}

}  // namespace truepeak::measure
