#include <fmt/core.h>

#include "core/models/by_experiment.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core::rules {

std::optional<Finding> slow_board(const Evidence& e) {
  const auto shortfall = control_shortfall(e);
  if (!shortfall) return std::nullopt;
  const Typical healthy = ceiling_of(e).value();
  Finding finding{
      .cause = Cause::hardware_slowdown,
      .kept = e.timing->ceiling_seconds / e.timing->this_board_seconds,
      .basis = Basis::experiment,
      .evidence = fmt::format(
          "a control multiply of {} reached {:.0f}% per cycle; healthy boards reach at least {:.0f}%",
          to_string(e.experiments->control->shape), 100 * *shortfall * healthy.usual, 100 * healthy.healthy_from)};
  // The probe may have missed the other work, or sized it too small.
  if (e.may_be_shared()) {
    finding.cause = Cause::shared_device;
    finding.inconclusive = true;
    finding.advice = "Another process uses this device, and may be what slows it. Stop it and run again.";
  } else if (e.board.rates.unconfirmed.contains(e.metric)) {
    finding.inconclusive = true;
    finding.advice = "The rate per cycle of this hardware is not confirmed, so the peak may be wrong.";
  } else {
    finding.degraded = true;
    finding.advice = fmt::format(
        "This board is slow even on a shape that suits it. `truepeak run {} {}` shows whether the library or the "
        "hardware is at fault.",
        e.benchmark, id_of(e.metric));
  }
  return finding;
}

}  // namespace truepeak::core::rules
