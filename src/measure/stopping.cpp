#include "measure/stopping.hpp"

#include <cmath>

#include "core/evidence/conditions.hpp"
#include "core/evidence/statistics.hpp"

namespace truepeak::measure {
namespace {

// Until then the sensors may still show the work before.
constexpr double sensor_lag_seconds = 0.3;

bool far_from_limits(const core::Reading& reading) {
  const core::Conditions state = core::conditions_of({&reading, 1});
  return state.power_share().value_or(1) < 0.88 && !state.flagged(core::Reason::software_thermal) &&
         !state.flagged(core::Reason::hardware_slowdown);
}

bool steady(std::span<const core::Sample> samples) {
  const auto count = static_cast<double>(samples.size());
  return count >= 5 && core::spread(samples) / std::sqrt(count) < 0.004 && std::abs(core::drift(samples)) < 0.01;
}

}  // namespace

std::span<const core::Sample> after(std::span<const core::Sample> samples, double seconds) {
  for (; !samples.empty() && seconds > 0; samples = samples.subspan(1)) seconds -= samples.front().seconds;
  return samples;
}

Progress progress_of(const StoppingRule& rule, std::span<const core::Sample> samples,
                     const std::optional<core::Reading>& latest) {
  const auto settled = after(samples, settle_seconds(rule.warm));
  const core::Sample window = core::combine(settled);
  if (!settled.empty() && window.seconds + rule.queued_seconds >= rule.window_seconds) return Progress::done;

  if (!rule.may_end_early || core::combine(samples).seconds < sensor_lag_seconds ||
      !steady(after(samples, handover_seconds))) {
    return Progress::going;
  }
  // Later than this, low power is more likely the bottom of a swing.
  const bool early = core::combine(samples).seconds < power_cycle_seconds;
  if (early && latest && far_from_limits(*latest)) return Progress::calm;
  const bool keeps_clock = rule.warm && rule.burst_clock_mhz && window.clock_mhz > 0.985 * *rule.burst_clock_mhz;
  return keeps_clock ? Progress::done : Progress::going;
}

}  // namespace truepeak::measure
