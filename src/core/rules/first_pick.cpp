#include <fmt/core.h>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

std::optional<Finding> first_pick(const Evidence& e) {
  if (!e.by_experiment()) return std::nullopt;
  const double kept = e.timing->with_misalignment_seconds / e.timing->default_kernel_seconds;
  if (negligible(kept)) return std::nullopt;
  const auto& tile = e.experiments->best.value().tile;
  const double gain = e.timing->total_seconds / (e.timing->total_seconds - e.timing->default_kernel_seconds +
                                                 e.timing->with_misalignment_seconds);
  return Finding{.cause = Cause::slow_kernel,
                 .kept = kept,
                 .basis = Basis::experiment,
                 .evidence = "the library's first pick is slower than another of its proposals" +
                             (tile ? fmt::format(", with tiles of {}x{}", tile->rows, tile->columns) : ""),
                 .recoverable = 1 - 1 / gain,
                 .advice = fmt::format("Time the library's proposals and keep the best, as an autotuner does: {}.",
                                       measured_gain_text(gain))};
}

}  // namespace truepeak::core::rules
