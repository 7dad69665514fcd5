#include <fmt/core.h>

#include "core/catalog/peaks.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core::rules {

std::optional<Finding> memory_bound(const Evidence& e) {
  if (!e.memory_bound()) return std::nullopt;
  const double intensity = *amount_of(e.work, e.metric) / *traffic_of(e.work, e.metric);
  const double kept = e.timing->arithmetic_seconds / e.timing->traffic_seconds;
  Finding finding{.cause = Cause::memory_bound,
                  .kept = kept,
                  .basis = Basis::model,
                  .evidence = fmt::format("{} operations a byte, at {}; the arithmetic needs {} to stay busy",
                                          format_number(intensity),
                                          format_quantity(*peak(e.board, Metric::memory_read), Metric::memory_read),
                                          format_number(intensity / kept))};
  if (!e.cached() && !e.footprint) {
    finding.advice =
        fmt::format("Memory sets the pace, so faster arithmetic would not help. To gain, move fewer bytes: {}.",
                    e.work.shape ? "a larger batch, or a narrower format" : "fuse kernels, or use a narrower format");
  }
  return finding;
}

}  // namespace truepeak::core::rules
