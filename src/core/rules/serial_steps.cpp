#include <fmt/core.h>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

std::optional<Finding> serial_steps(const Evidence& e) {
  if (!e.footprint || !e.footprint->serial_seconds) return std::nullopt;
  const double kept = e.timing->with_misalignment_seconds / e.timing->default_kernel_seconds;
  if (negligible(kept)) return std::nullopt;
  return Finding{
      .cause = Cause::empty_sms,
      .kept = kept,
      .basis = Basis::experiment,
      .evidence = fmt::format("each column waits for the one before, which takes {} in all, going by a smaller matrix",
                              format_seconds(*e.footprint->serial_seconds))};
}

}  // namespace truepeak::core::rules
