#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include "core/rules/counted_clock.hpp"

namespace truepeak::core::rules {

std::optional<Finding> power_cap(const Evidence& e) {
  const Conditions& state = e.conditions;
  // The flag also shows far below the limit, so it counts only where the power does not contradict it.
  const bool flagged = e.sustained && state.flagged(Reason::power_cap) && state.power_share().value_or(1) >= 0.75;
  // A limit that was set well below the default bites even in a burst.
  const bool lowered = !e.sustained && power_limit_kept(e) < 0.8 && state.flagged(Reason::power_cap);
  if (!flagged && !lowered && !at_power_limit(e)) return std::nullopt;
  auto finding = clock_loss(e, Cause::power_cap);
  if (!finding) return std::nullopt;

  finding->evidence += e.sustained && state.power_share()
                           ? fmt::format("; {:.0f} of {:.0f} W", *state.power_w, *state.power_limit_w)
                           : "; the board reports its power cap";
  // Only a limit below the default is the user's to change. Voltage falls with the clock, so the clock
  // goes roughly with the square root of the power.
  const double kept_by_setting = std::max(std::sqrt(power_limit_kept(e)), finding->kept);
  finding->recoverable = 1 - kept_by_setting;
  if (finding->recoverable > 0) {
    const double usual = *e.settings.default_power_limit_w;
    finding->advice =
        fmt::format("The power limit is {:.0f} W, below the default. {} restores {:.0f} W: about {:.0f}% faster.",
                    *state.power_limit_w,
                    e.board.segment == Segment::laptop ? "Mains power with the maker's performance mode"
                                                       : fmt::format("`sudo nvidia-smi -pl {:.0f}`", usual),
                    usual, 100 * (1 / kept_by_setting - 1));
  }
  compare_with_healthy_clocks(e, *finding);
  return finding;
}

}  // namespace truepeak::core::rules
