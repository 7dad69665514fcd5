#include <fmt/core.h>

#include "core/catalog/peaks.hpp"
#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

std::optional<Finding> assumed_clock(const Evidence& e) {
  if (!e.assumed_clock) return std::nullopt;
  const UsualClock& usual = *e.assumed_clock;
  const double rated = rated_clock_mhz(e.board, e.metric);
  const bool capped = e.conditions.flagged(Reason::power_cap) && usual.on_random_data < rated;
  const auto watts = e.settings.default_power_limit_w;
  const std::string limit =
      watts && (capped || usual.on_random_data < 0.93 * rated) ? fmt::format(" within their {:.0f} W", *watts) : "";
  return Finding{.cause = capped ? Cause::power_cap : Cause::clock,
                 .kept = usual.on_random_data / rated,
                 .basis = Basis::typical,
                 .evidence = fmt::format("healthy boards hold about {:.0f} MHz in {}; the rating is for {:.0f}",
                                         usual.on_random_data,
                                         usual.burst ? "a short run of such work" : "such work" + limit, rated),
                 .edges = usual.edges.times(1 / rated)};
}

}  // namespace truepeak::core::rules
