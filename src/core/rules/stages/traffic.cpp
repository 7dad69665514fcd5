// What the work needs of the memory.

#include "core/catalog/peaks.hpp"
#include "core/models/timing.hpp"
#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

// Many benchmarks flush the cache between runs.
constexpr Edges when_flushed{0.85, 0.7};

std::optional<Finding> memory_bound(const Evidence& e) {
  if (!e.timing || !e.memory_bound()) return std::nullopt;
  const double intensity = amount_of(e.work, e.metric).value() / traffic_of(e.work, e.metric).value();
  const double kept = e.timing->arithmetic_seconds / e.timing->traffic_seconds;
  const std::string bandwidth = format_quantity(peak(e.board, Metric::memory_read).value(), Metric::memory_read);
  Finding finding{
      .cause = Cause::memory_bound,
      .kept = kept,
      .basis = Basis::model,
      .evidence = fmt::format("the work does {} operations per byte; at {}, reaching the peak takes {} per byte",
                              format_number(intensity), bandwidth, format_number(intensity / kept))};
  if (!e.cached() && !e.footprint) {
    finding.advice = fmt::format(
        "Memory bandwidth limits this work, so faster arithmetic would not help. To move fewer bytes, {} or use a "
        "smaller number format.",
        e.work.shape ? "use a larger batch" : "fuse kernels");
  }
  return finding;
}

std::optional<Finding> cache_resident(const Evidence& e) {
  if (!e.timing || !e.cached() || !(is_memory(e.metric) || e.memory_bound())) return std::nullopt;
  const double kept = e.timing->traffic_seconds / e.timing->roofline_seconds;
  if (negligible(kept)) return std::nullopt;
  Finding finding{.cause = Cause::cache_resident,
                  .kept = kept,
                  .basis = Basis::model,
                  .evidence = fmt::format("the {} stay in the {} of L2 cache from one run to the next",
                                          format_bytes(traffic_of(e.work, e.metric).value()),
                                          format_bytes(e.board.l2_mb.value() * mebibyte))};
  if (e.by_experiment() && e.experiments && e.experiments->cold) {
    finding.basis = Basis::experiment;
    finding.evidence +=
        fmt::format("; from memory a call takes {}", format_seconds(seconds_at_clock(e, *e.experiments->cold)));
  }
  if (is_memory(e.metric)) finding.edges = when_flushed;
  return finding;
}

std::optional<Finding> extra_traffic(const Evidence& e) {
  if (!e.footprint || !e.timing || !e.timing->with_extra_traffic_seconds) return std::nullopt;
  const double kept = e.timing->roofline_seconds / *e.timing->with_extra_traffic_seconds;
  if (negligible(kept)) return std::nullopt;
  const Footprint& call = *e.footprint;
  Finding finding{.cause = Cause::memory_bound, .kept = kept, .basis = Basis::model};
  if (call.gathered_bytes && call.gathered_span) {
    finding.cause = Cause::scattered_reads;
    finding.evidence = fmt::format("reads of scattered columns fetch {} from a vector of {}",
                                   format_bytes(*call.gathered_bytes), format_bytes(*call.gathered_span));
    if (e.chosen_problem) finding.advice = "An ordering that keeps a row's columns close together would fetch less.";
  } else {
    finding.evidence =
        fmt::format("the library goes over the data {:.0f} times, a kernel for each", call.passes.value_or(1));
  }
  return finding;
}

}  // namespace

std::vector<Finding> traffic_stage(const Evidence& e) {
  return run_rules(e, {memory_bound, cache_resident, extra_traffic});
}

}  // namespace truepeak::core::rules
