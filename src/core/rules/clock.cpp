#include <fmt/core.h>

#include "core/rules/counted_clock.hpp"

namespace truepeak::core::rules {

namespace {

// A long load with power to spare and no flag: a healthy board holds its rated clock then. Laptops are
// left out, because their makers choose the clock and the catalog holds the top of the range.
bool nothing_holds_it_back(const Evidence& e) {
  const bool rated_clock_is_promised = e.board.segment == Segment::data_centre || e.board.segment == Segment::desktop;
  return rated_clock_is_promised && e.sustained && e.conditions.reasons && !e.conditions.flagged(Reason::power_cap) &&
         e.conditions.power_share().value_or(1) < 0.75;
}

}  // namespace

std::optional<Finding> clock(const Evidence& e) {
  auto finding = clock_change(e, Cause::clock);
  if (!finding || finding->kept > 1) return finding;

  if (finding->kept < 0.85 && nothing_holds_it_back(e)) {
    finding->evidence += fmt::format("; only {:.0f} of {:.0f} W, and no reason given", *e.conditions.power_w,
                                     *e.conditions.power_limit_w);
    finding->degraded = true;
    finding->advice = fmt::format(
        "The clock is low although the board has power to spare. If it was locked, `sudo nvidia-smi -rgc` "
        "frees it: {}.",
        gain_text(finding->kept));
    return finding;
  }
  compare_with_healthy_clocks(e, *finding);
  return finding;
}

}  // namespace truepeak::core::rules
