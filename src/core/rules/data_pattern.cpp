#include <fmt/core.h>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

// A known clock already holds this gain.
std::optional<Finding> data_pattern(const Evidence& e) {
  if (!e.assumed_clock) return std::nullopt;
  const UsualClock& usual = *e.assumed_clock;
  const double kept = usual.on_this_data / usual.at_this_limit;
  if (negligible(kept)) return std::nullopt;
  return Finding{
      .cause = Cause::data_pattern,
      .kept = kept,
      .basis = Basis::typical,
      .evidence = fmt::format("{} switch few transistors, so the same power holds about {:.0f} MHz",
                              id_of(e.work.data.value()), usual.on_this_data),
      .advice = fmt::format("Real data will run about {:.0f}% slower than these constants.", 100 * (1 - 1 / kept)),
      .edges = Edges{1, 1}};
}

}  // namespace truepeak::core::rules
