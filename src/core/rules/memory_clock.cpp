#include <fmt/core.h>

#include <cmath>
#include "core/rules/clock_step.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core::rules {

std::optional<Finding> memory_clock(const Evidence& e) {
  if (!e.limited_by_memory() || !e.conditions.memory_clock_mhz || !e.board.gbps_per_pin) return std::nullopt;
  const double rated_mhz = *e.board.gbps_per_pin * giga / mega / 2;
  const double kept = *e.conditions.memory_clock_mhz / rated_mhz;
  if (kept <= 0 || std::abs(kept - 1) < 0.002) return std::nullopt;

  Finding finding{
      .cause = Cause::memory_clock,
      .kept = kept,
      .basis = e.basis(),
      .evidence = fmt::format("the memory ran at {:.0f} MHz, not {:.0f}", *e.conditions.memory_clock_mhz, rated_mhz)};
  // Only a clock well below the board's own highest was set by someone. Variants of a board are sold with
  // slower memory, and many lower it by some percent under CUDA.
  if (*e.conditions.memory_clock_mhz > 0.85 * e.highest_memory_clock_mhz.value_or(rated_mhz) || kept > 1)
    return finding;
  if (e.in_laptop()) {
    blame_power_saving(e, finding);
  } else if (is_jetson(e.board)) {
    finding.recoverable = 1 - kept;
    finding.advice = fmt::format("{} raises the memory clock: {}.", jetson_remedy, gain_text(kept));
  } else {
    finding.recoverable = 1 - kept;
    finding.advice = fmt::format("If the memory clock was set, {} reset it: {}. If not, it is stuck.",
                                 setting_commands(e.settings, {"-rmc", "-rac"}), gain_text(kept));
  }
  return finding;
}

}  // namespace truepeak::core::rules
