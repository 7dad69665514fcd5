#include <fmt/core.h>

#include <cmath>

#include "core/rules/clock_step.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core::rules {
namespace {

// A Jetson raises no flag, but says how high its power mode lets the clock go.
std::optional<Finding> power_mode(const Evidence& e) {
  auto finding = clock_loss(e, Cause::clock_setting);
  const auto allowed = e.settings.max_clock_mhz;
  if (!finding || finding->kept > 0.97 || !allowed || std::abs(*e.clock_mhz / *allowed - 1) > 0.03) return std::nullopt;
  finding->evidence +=
      fmt::format("; {} allows {:.0f}",
                  e.settings.power_mode ? "power mode " + *e.settings.power_mode : "its power mode", *allowed);
  finding->recoverable = 1 - finding->kept;
  finding->advice = fmt::format("{} raises the clock: {}.", jetson_remedy, gain_text(finding->kept));
  return finding;
}

}  // namespace

std::optional<Finding> clock_setting(const Evidence& e) {
  if (!e.conditions.flagged(Reason::clock_setting)) return is_jetson(e.board) ? power_mode(e) : std::nullopt;
  auto finding = clock_loss(e, Cause::clock_setting);
  if (!finding) return std::nullopt;

  finding->evidence += "; held there by a clock setting";
  if (e.on_battery()) {
    blame_power_saving(e, *finding);
    return finding;
  }
  const double kept = kept_of_usual(e, *finding);
  finding->recoverable = 1 - kept;
  if (kept < 1)
    finding->advice =
        fmt::format("Reset the clocks with {}: {}.", setting_commands(e.settings, {"-rgc", "-rac"}), gain_text(kept));
  return finding;
}

}  // namespace truepeak::core::rules
