#include <fmt/core.h>

#include <algorithm>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

std::optional<Finding> launch_overhead(const Evidence& e) {
  if (!e.timing) return std::nullopt;
  // The timing is for the board's own link and pinned memory.
  double busy = e.timing->default_kernel_seconds;
  for (const Rule rule : {link, pageable}) busy /= rule(e).value_or(Finding{}).kept;
  const double fixed = e.timing->total_seconds - e.timing->default_kernel_seconds;
  const double kept = busy / (busy + fixed);
  if (negligible(kept)) return std::nullopt;

  // A larger copy would leave the cache, and so gain no more than the memory gives.
  const double worth = is_memory(e.metric) && e.cached()
                           ? std::min(1.0, e.timing->traffic_seconds / ceiling_of(e)->usual / e.timing->total_seconds)
                           : kept;
  Finding finding{.cause = Cause::launch_overhead,
                  .kept = kept,
                  .basis = Basis::model,
                  .evidence = fmt::format("{} to start, for {} of work", format_seconds(fixed), format_seconds(busy)),
                  .recoverable = 1 - worth};
  if (e.by_experiment() && e.experiments->minimal) {
    finding.basis = Basis::experiment;
    finding.evidence += fmt::format("; a minimal multiply takes {}", format_seconds(e.experiments->minimal->seconds));
  }
  if (e.footprint && e.footprint->minimal_seconds) {
    finding.basis = Basis::experiment;
    finding.evidence = fmt::format("the same call on next to no data takes {}, and this work {}", format_seconds(fixed),
                                   format_seconds(busy));
  }
  // The size of our own problems is not the user's to change.
  if (e.footprint && !e.chosen_problem) {
    finding.recoverable = 0;
    return finding;
  }
  if (worth < 1) finding.advice = fmt::format("Do more in each call, by batching or fusing: {}.", gain_text(worth));
  if (e.experiments && e.experiments->eager && e.experiments->eager->seconds > 1.1 * e.timing->total_seconds) {
    finding.advice += fmt::format(" This ran in a CUDA graph; call by call, one takes {}.",
                                  format_seconds(e.experiments->eager->seconds));
  }
  // Copies are often timed one by one, each with its wait.
  constexpr double waited_for_seconds = 15e-6;
  const double when_waited_for = busy / (busy + waited_for_seconds);
  if (!is_compute(e.metric)) finding.edges = {when_waited_for, when_waited_for};
  return finding;
}

}  // namespace truepeak::core::rules
