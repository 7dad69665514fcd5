#include <fmt/core.h>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

// No run showed a way round this loss, so it is not the user's to win back.
std::optional<Finding> slow_kernel(const Evidence& e) {
  if (!e.by_experiment()) return std::nullopt;
  const double kept = e.timing->whole_waves_seconds / e.timing->best_kernel_seconds;
  if (negligible(kept)) return std::nullopt;
  const char* which = e.experiments->padded && e.timing->best_kernel_seconds < e.timing->with_misalignment_seconds
                          ? "the kernel for padded rows"
                      : e.timing->with_misalignment_seconds < e.timing->default_kernel_seconds
                          ? "even the library's best proposal"
                          : "at other depths too, this kernel";
  return Finding{.cause = Cause::slow_kernel,
                 .kept = kept,
                 .basis = Basis::experiment,
                 .evidence = fmt::format("{} is slower than its tiles and waves explain", which)};
}

}  // namespace truepeak::core::rules
