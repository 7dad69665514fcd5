// The last stage: what one call costs beyond its work, and how its result was counted.

#include <algorithm>

#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

// A call outside a CUDA graph is mentioned if it takes this much longer.
constexpr double slower_without_a_graph_above = 1.1;
// Copies are often timed one by one, each with a wait of this length.
constexpr double waited_for_seconds = 15e-6;

std::optional<Finding> serial_steps(const Evidence& e) {
  if (!e.timing || !e.footprint || !e.footprint->serial_seconds) return std::nullopt;
  const double kept = e.timing->with_misalignment_seconds / e.timing->default_kernel_seconds;
  if (negligible(kept)) return std::nullopt;
  return Finding{
      .cause = Cause::empty_sms,
      .kept = kept,
      .basis = Basis::experiment,
      .evidence = fmt::format("each column waits for the one before, which takes {} in all, going by a smaller matrix",
                              format_seconds(*e.footprint->serial_seconds))};
}

std::optional<Finding> launch_overhead(const Evidence& e) {
  if (!e.timing) return std::nullopt;
  const Timing& time = *e.timing;
  // The timing is for the board's own link and pinned memory.
  const double busy = time.default_kernel_seconds / kept_by(run_rules(e, {link})) / kept_by_pageable(e);
  const double fixed = time.launch_seconds();
  const double kept = busy / (busy + fixed);
  if (negligible(kept)) return std::nullopt;

  Finding finding{
      .cause = Cause::launch_overhead,
      .kept = kept,
      .basis = Basis::model,
      .evidence = fmt::format("{} to start, for an expected {} of work", format_seconds(fixed), format_seconds(busy))};
  const Experiments runs = e.experiments.value_or(Experiments{});
  if (e.by_experiment() && runs.minimal) {
    finding.basis = Basis::experiment;
    finding.evidence += fmt::format("; a minimal multiply takes {}", format_seconds(runs.minimal->seconds));
  }
  if (e.footprint && e.footprint->minimal_seconds) {
    finding.basis = Basis::experiment;
    finding.evidence = fmt::format("the same call on next to no data takes {}, and this work {}", format_seconds(fixed),
                                   format_seconds(busy));
  }
  // The size of our own problems is not the user's to change.
  if (e.footprint && !e.chosen_problem) return finding;

  // A larger copy would leave the cache, and so gain no more than the memory gives.
  const double worth =
      is_memory(e.metric) && e.cached()
          ? std::min(1.0, time.traffic_seconds / ceiling_of(e).value_or(Typical{}).usual / time.total_seconds)
          : kept;
  offer_remedy(finding, "Do more in each call, by batching or fusing", worth);
  if (runs.eager && runs.eager->seconds > slower_without_a_graph_above * time.call_seconds()) {
    finding.advice +=
        fmt::format(" This ran in a CUDA graph; without one, a call takes {}.", format_seconds(runs.eager->seconds));
  }
  const double when_waited_for = busy / (busy + waited_for_seconds);
  if (!is_compute(e.metric)) finding.edges = {when_waited_for, when_waited_for};
  return finding;
}

std::optional<Finding> counted_once(const Evidence& e) {
  if (e.metric != Metric::memory_copy || !e.work.counted_once) return std::nullopt;
  return Finding{.cause = Cause::counted_once,
                 .kept = 1.0 / 2,
                 .basis = Basis::reported,
                 .evidence = "the tool counts each byte once, and the memory reads and writes it"};
}

}  // namespace

std::vector<Finding> call_stage(const Evidence& e) {
  return run_rules(e, {serial_steps, launch_overhead, counted_once});
}

}  // namespace truepeak::core::rules
