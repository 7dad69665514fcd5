#include <fmt/format.h>

#include "core/rules/clock_step.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/healthy_clocks.hpp"

namespace truepeak::core::rules {

namespace {

// Cool boards raise the flag too. It is still the cause where nothing else limits a long load, because the memory,
// which has its own sensor, can be the part that is hot.
bool flag_shows_heat(const Evidence& e) {
  const Conditions& state = e.conditions;
  const Heat heat = heat_of(state);
  const bool hot = heat == Heat::unread ? e.reported : heat >= Heat::warm;
  if (at_power_limit(e) && (!hot || state.flagged(Reason::power_cap))) return false;
  return hot || (e.sustained && !state.flagged(Reason::power_cap) && !e.on_battery());
}

// Many logs have no column of reasons, and the flag comes and goes.
bool temperature_shows_heat(const Evidence& e) {
  const Conditions& state = e.conditions;
  if (heat_of(state) < Heat::at_its_limit || at_power_limit(e) || state.flagged(Reason::power_cap) ||
      state.flagged(Reason::clock_setting))
    return false;
  const auto healthy = healthy_clocks(e, Cause::thermal);
  return healthy && e.clock_mhz < healthy->healthy_from;
}

}  // namespace

std::optional<Finding> thermal(const Evidence& e) {
  const Conditions& state = e.conditions;
  auto finding = clock_loss(e, Cause::thermal);
  if (!finding || !(state.flagged(Reason::software_thermal) ? flag_shows_heat(e) : temperature_shows_heat(e)))
    return std::nullopt;
  const double kept = kept_of_usual(e, *finding);
  if (kept >= 1 && state.flagged(Reason::power_cap)) return std::nullopt;

  finding->evidence += "; slowed by heat";
  if (state.temperature_c) finding->evidence += fmt::format(" at {:.0f} C", *state.temperature_c);
  finding->recoverable = 1 - kept;
  if (kept < 1) finding->advice = fmt::format("Improve the cooling (airflow, dust, fans): {}.", gain_text(kept));
  return finding;
}

}  // namespace truepeak::core::rules
