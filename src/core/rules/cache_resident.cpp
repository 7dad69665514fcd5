#include <fmt/core.h>

#include "core/models/by_experiment.hpp"
#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

std::optional<Finding> cache_resident(const Evidence& e) {
  if (!e.cached() || !(is_memory(e.metric) || e.memory_bound())) return std::nullopt;
  const double kept = e.timing->traffic_seconds / e.timing->roofline_seconds;
  if (negligible(kept)) return std::nullopt;
  const double l2_bytes = *e.board.l2_mb * mebibyte;
  Finding finding{.cause = Cause::cache_resident,
                  .kept = kept,
                  .basis = Basis::model,
                  .evidence = fmt::format("the {} stay in the {} of L2 from one run to the next",
                                          format_bytes(*traffic_of(e.work, e.metric)), format_bytes(l2_bytes))};
  if (e.by_experiment() && e.experiments->cold) {
    finding.basis = Basis::experiment;
    finding.evidence +=
        fmt::format("; from memory a call takes {}", format_seconds(seconds_at_clock(e, *e.experiments->cold)));
  }
  // Many benchmarks flush the cache between runs.
  constexpr Edges when_flushed{0.85, 0.7};
  if (is_memory(e.metric)) finding.edges = when_flushed;
  return finding;
}

}  // namespace truepeak::core::rules
