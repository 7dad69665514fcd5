#include <fmt/format.h>

#include "core/rules/clock_step.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/healthy_clocks.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core::rules {

namespace {

// Where no trip point is known, heat cannot be named as the cause, but a higher clock would be bad advice.
std::string module_remedy(const Conditions& state) {
  if (!state.thermal_margin_c && heat_of(state) == Heat::overheated)
    return fmt::format("At {:.0f} C the module may be slowed by heat. Improve the cooling", *state.temperature_c);
  return fmt::format("{} raises the clock", jetson_remedy);
}

}  // namespace

std::optional<Finding> clock(const Evidence& e) {
  auto finding = clock_change(e, Cause::clock);
  if (!finding || finding->kept > 1) return finding;

  if (e.conditions.names_a_board_limit()) {
    finding->evidence += "; the board reports its own operating or reliability limit";
  } else if (has_power_to_spare(e) && 1 - finding->kept > policy::limited_above) {
    finding->evidence += fmt::format("; only {:.0f} of {:.0f} W{}", *e.conditions.power_w, *e.conditions.power_limit_w,
                                     e.conditions.reasons ? ", and no reason given" : "");
  }
  if (1 - finding->kept <= policy::limited_above) return finding;
  if (is_jetson(e.board)) {
    finding->recoverable = 1 - finding->kept;
    finding->advice = fmt::format("{}: {}.", module_remedy(e.conditions), gain_text(finding->kept));
  } else if (e.on_battery()) {
    blame_power_saving(e, *finding);
  }
  return finding;
}

}  // namespace truepeak::core::rules
