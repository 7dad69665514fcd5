#include "measure/stopping.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/evidence/conditions.hpp"
#include "core/evidence/statistics.hpp"

namespace truepeak::measure {
namespace {

// Until then, a reading of the power may be of the work before.
constexpr double reading_lag_seconds = 0.14;
// After a rest, the driver's flags and slower sensors take this long to show a load.
constexpr double waking_seconds = 0.3;
// Shares of the power limit.
constexpr double held_power_from = 0.985;
constexpr double near_the_limit_from = 0.88;
// How far the part that counts may be from the rate at the held power. The clock moves in steps of about 1%.
constexpr double largest_miss = 0.004;
constexpr double largest_miss_when_hurried = 0.03;
constexpr double nearly_whole = 0.9;

// The samples that begin `seconds` or more into the load.
std::span<const core::Sample> after(std::span<const core::Sample> samples, double seconds) {
  // A boundary that is only just short of that time will do, which saves a whole sample.
  constexpr double slack_seconds = 0.005;
  for (; !samples.empty() && seconds > slack_seconds; samples = samples.subspan(1)) seconds -= samples.front().seconds;
  return samples;
}

// The readings that show the load as it was from then on.
std::span<const core::Reading> after(std::span<const core::Reading> readings, double seconds) {
  return {std::ranges::lower_bound(readings, std::max(seconds, reading_lag_seconds), {}, &core::Reading::seconds),
          readings.end()};
}

bool is_slowed_by_more_than_power(std::span<const core::Reading> readings) {
  constexpr std::uint64_t slowing =
      bit_of(core::Reason::software_thermal) | bit_of(core::Reason::hardware_slowdown) | core::Conditions::fault_bits;
  return std::ranges::any_of(readings,
                             [](const core::Reading& each) { return (each.reasons.value_or(0) & slowing) != 0; });
}

// A load that has been above the limit pays for that with a dip, in which it looks like a light one.
std::optional<double> highest_power_share(std::span<const core::Reading> readings) {
  std::optional<double> highest;
  for (const core::Reading& each : readings) highest = std::max(highest, core::conditions_of({&each, 1}).power_share());
  return highest;
}

bool steady(std::span<const core::Sample> samples) {
  const auto count = static_cast<double>(samples.size());
  return count >= 4 && core::spread(samples) / std::sqrt(count) < 0.004 && std::abs(core::drift(samples)) < 0.01;
}

// The power control moves the clock in one direction for many samples, so a brief dip has another cause. It may fall
// between two readings of the power.
bool stalls(std::span<const core::Sample> samples) {
  constexpr double stalled_below = 0.92;
  for (std::size_t i = 1; i + 1 < samples.size(); ++i) {
    if (rate_of(samples[i]) < stalled_below * std::min(rate_of(samples[i - 1]), rate_of(samples[i + 1]))) return true;
  }
  return false;
}

// What a load has shown so far.
struct Progress {
  std::span<const core::Sample> samples;  // since the handover
  double window_seconds;                  // of those and of the work in the queue
  bool warm;
};

bool is_far_from_the_limit(const StoppingRule& rule, const Progress& load, std::optional<double> power_share) {
  const double kept_from = rule.paced_by_clock ? 0.992 : 0.97;
  const bool keeps_clock =
      rule.burst_clock_mhz && core::combine(load.samples).clock_mhz > kept_from * *rule.burst_clock_mhz;
  if (!power_share)
    return keeps_clock && rule.loaded_seconds > 0 && load.warm && load.window_seconds >= shortest_window_seconds;
  // A mean over the last second is still mostly that of the work before.
  if (rule.paced_by_clock && !rule.power_is_instant) return false;
  if (keeps_clock && (load.warm || rule.power_is_instant))
    return !rule.paced_by_clock || *power_share < held_power_from;
  if (!load.warm) return *power_share < near_the_limit_from;
  // On a warm board, low power at a lower clock may be the bottom of a swing, which does not last as long as this.
  constexpr double longest_dip_seconds = 0.5;
  constexpr double deepest_lasting_dip = 0.93;
  return rule.power_is_instant && load.window_seconds >= longest_dip_seconds && core::spread(load.samples) < 0.005 &&
         *power_share < deepest_lasting_dip;
}

// Whether the load is steady and nothing will hold it back later, so that all of it counts.
bool is_settled_from_the_start(const StoppingRule& rule, std::span<const core::Sample> samples,
                               std::span<const core::Reading> readings) {
  const auto fresh = after(readings, 0);
  const double loaded_seconds = core::combine(samples).seconds + rule.loaded_seconds;
  if (loaded_seconds < waking_seconds || (fresh.empty() && !readings.empty())) return false;
  if (is_slowed_by_more_than_power(fresh)) return false;

  const auto counted = after(samples, handover_seconds);
  const Progress load{counted, core::combine(counted).seconds + rule.queued_seconds,
                      loaded_seconds >= power_cycle_seconds};
  return (steady(counted) || load.window_seconds >= rule.window_seconds) &&
         is_far_from_the_limit(rule, load, highest_power_share(fresh));
}

}  // namespace

StoppingRule rule_from_rest(const core::Window& bursts, std::optional<double> duration) {
  return {.window_seconds = duration.value_or(power_cycle_seconds),
          .may_end_early = !duration,
          .burst_clock_mhz = core::median_sample(bursts.samples).clock_mhz};
}

std::optional<Part> settled_part(const StoppingRule& rule, std::span<const core::Sample> samples,
                                 std::span<const core::Reading> readings) {
  if (rule.may_end_early && is_settled_from_the_start(rule, samples, readings)) return Part{handover_seconds};
  const double settle = settle_seconds(rule.loaded_seconds);
  const auto settled = after(samples, settle);
  if (settled.empty()) return std::nullopt;
  const bool time_is_up = core::combine(settled).seconds + rule.queued_seconds >= rule.window_seconds;
  const bool holds_a_whole_swing = time_is_up && rule.window_seconds >= nearly_whole * power_cycle_seconds;
  if (rule.may_end_early && rule.power_is_instant && !holds_a_whole_swing &&
      !is_slowed_by_more_than_power(after(readings, 0)) && !stalls(samples)) {
    const auto held = part_at_held_power(samples, readings, settle);
    if (held && (time_is_up ? held->miss < largest_miss_when_hurried : held->is_certain && held->miss < largest_miss))
      return held->part;
  }
  return time_is_up ? std::optional(Part{settle}) : std::nullopt;
}

core::Window cut_to(Part part, const core::Window& load) {
  // A poll tells of the work about one update before it. Where none tells of this part, the nearest must do.
  const auto last = after(load.readings, part.to + update_seconds).begin();
  auto first = after(load.readings, part.from + update_seconds).begin();
  if (first == last && first != after(load.readings, 0).begin()) --first;
  core::Window kept{.samples = {after(load.samples, part.from).begin(), after(load.samples, part.to).begin()},
                    .readings = {first, last},
                    .time_share = load.time_share};
  for (core::Reading& reading : kept.readings) reading.seconds -= part.from;
  return kept;
}

}  // namespace truepeak::measure
