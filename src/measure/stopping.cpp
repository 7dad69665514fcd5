#include "measure/stopping.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/evidence/conditions.hpp"
#include "core/evidence/statistics.hpp"

namespace truepeak::measure {
namespace {

// The driver reads the power anew every 100 ms, over the 35 ms before. So at first a reading may be of the work before.
constexpr double update_seconds = 0.1;
constexpr double reading_lag_seconds = 0.14;
// After a rest, the driver's flags and slower sensors take this long to show a load.
constexpr double waking_seconds = 0.3;
// Shares of the power limit. Over a long load, H100 and H200 boards draw from 98.5% to 100% of it. A window whose power
// is 1% off that has a rate that is off by half as much.
constexpr double held_power_from = 0.977;
constexpr double held_power_to = 1.001;
constexpr double near_the_limit_from = 0.88;

bool steady(std::span<const core::Sample> samples) {
  const auto count = static_cast<double>(samples.size());
  return count >= 4 && core::spread(samples) / std::sqrt(count) < 0.004 && std::abs(core::drift(samples)) < 0.01;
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
  const core::Conditions state = core::conditions_of(fresh.last(std::min<std::size_t>(fresh.size(), 1)));
  if (state.flagged(core::Reason::software_thermal) || state.flagged(core::Reason::hardware_slowdown)) return false;

  const auto counted = after(samples, handover_seconds);
  const Progress load{counted, core::combine(counted).seconds + rule.queued_seconds,
                      loaded_seconds >= power_cycle_seconds};
  return (steady(counted) || load.window_seconds >= rule.window_seconds) &&
         is_far_from_the_limit(rule, load, state.power_share());
}

// One reading for each time that the driver has read the power anew, after the start of a load had passed.
std::vector<core::Reading> updates_in(std::span<const core::Reading> readings, double settle) {
  std::vector<core::Reading> updates;
  double last_seconds = 0;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const bool overdue = readings[i].seconds > last_seconds + 1.25 * update_seconds;
    if (readings[i].power_w == readings[i - 1].power_w && !overdue) continue;
    last_seconds = readings[i].seconds;
    if (last_seconds > settle + update_seconds / 2) updates.push_back(readings[i]);
  }
  return updates;
}

// The clock follows the power. So a stretch that draws what a long load does also runs as fast. This gives the start of
// the longest one that reaches to the end.
std::optional<double> held_power_since(std::span<const core::Reading> updates) {
  constexpr std::size_t fewest_updates = 3;
  // An update stands for the 100 ms around the moment that it measured.
  constexpr double reach_back_seconds = 0.8 * update_seconds;
  std::optional<double> since;
  double sum = 0;
  for (std::size_t count = 1; count <= updates.size(); ++count) {
    const core::Reading& update = updates[updates.size() - count];
    if (!update.power_w || update.power_limit_w.value_or(0) <= 0) break;
    sum += *update.power_w / update.power_limit_w.value();
    const double mean = sum / static_cast<double>(count);
    if (count >= fewest_updates && mean > held_power_from && mean < held_power_to)
      since = update.seconds - reach_back_seconds;
  }
  return since;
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

std::optional<double> settled_from(const StoppingRule& rule, std::span<const core::Sample> samples,
                                   std::span<const core::Reading> readings) {
  const double settle = settle_seconds(rule.loaded_seconds);
  const auto settled = after(samples, settle);
  if (rule.may_end_early && is_settled_from_the_start(rule, samples, readings)) return handover_seconds;
  if (settled.empty()) return std::nullopt;
  if (core::combine(settled).seconds + rule.queued_seconds >= rule.window_seconds) return settle;
  if (!rule.may_end_early || !rule.power_is_instant) return std::nullopt;
  const auto since = held_power_since(updates_in(readings, settle));
  // Where one sample outlasts several updates, they say nothing of its mean.
  return since && after(samples, *since).size() > 1 ? std::optional(std::max(*since, settle)) : std::nullopt;
}

}  // namespace truepeak::measure
