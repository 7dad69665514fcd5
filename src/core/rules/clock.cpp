#include <fmt/core.h>

#include "core/rules/counted_clock.hpp"

namespace truepeak::core::rules {

namespace {

bool has_power_to_spare(const Evidence& e) {
  return e.sustained && e.conditions.reasons && !e.conditions.flagged(Reason::power_cap) &&
         e.conditions.power_share().value_or(1) < 0.75;
}

// Where no trip point is known, heat cannot be named as the cause, but a higher clock would be bad advice.
std::string module_remedy(const Conditions& state) {
  if (!state.thermal_margin_c && state.temperature_c >= 90)
    return fmt::format("At {:.0f} C the module may be slowed by heat. Improve the cooling", *state.temperature_c);
  return fmt::format("{} raises the clock", jetson_remedy);
}

}  // namespace

// A healthy board with power to spare holds its rated clock. A laptop need not, because its maker
// chooses the clock and the catalog holds the top of the range.
std::optional<Finding> clock(const Evidence& e) {
  auto finding = clock_change(e, Cause::clock);
  if (!finding || finding->kept > 1) return finding;
  if (e.board.segment == Segment::embedded && finding->kept < 0.9) {
    finding->recoverable = 1 - finding->kept;
    finding->advice = fmt::format("{}: {}.", module_remedy(e.conditions), gain_text(finding->kept));
  }
  if (e.board.segment == Segment::embedded || e.board.segment == Segment::cpu) return finding;

  if (e.on_battery() && finding->kept < 0.9) {
    blame_power_saving(e, *finding);
    return finding;
  }
  const bool laptop = e.in_laptop();
  if (has_power_to_spare(e) && finding->kept < (laptop ? 0.55 : 0.85)) {
    finding->evidence += fmt::format("; only {:.0f} of {:.0f} W, and no reason given", *e.conditions.power_w,
                                     *e.conditions.power_limit_w);
    if (laptop) {
      blame_power_saving(e, *finding);
      return finding;
    }
    finding->degraded = true;
    finding->advice =
        fmt::format("The clock is low although the board has power to spare. If it was locked, {} frees it: {}.",
                    setting_commands(e.settings, {"-rgc"}), gain_text(finding->kept));
    return finding;
  }
  // Boards give up a quarter of their clock under the heaviest work without a word, even in a burst.
  const bool heavy = e.by_library() || has_tensor_rating(e.metric);
  if (!e.sustained && finding->kept < (laptop ? 0.5 : heavy ? 0.65 : 0.85)) {
    finding->inconclusive = true;
    finding->advice = "The clock is low, and a burst is too short to show why. Run again without --quick.";
  }
  const bool flag_is_contradicted = e.sustained && e.conditions.flagged(Reason::power_cap);
  if (flag_is_contradicted && !e.reported && finding->kept < (laptop ? 0.5 : 0.85)) {
    finding->inconclusive = true;
    finding->advice = "The clock is low, and the board reports its power cap far below the limit. Try --duration 10.";
  }
  compare_with_healthy_clocks(e, *finding);
  return finding;
}

}  // namespace truepeak::core::rules
