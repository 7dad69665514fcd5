#include <fmt/core.h>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

std::optional<Finding> extra_traffic(const Evidence& e) {
  if (!e.footprint || !e.timing->with_extra_traffic_seconds) return std::nullopt;
  const double kept = e.timing->roofline_seconds / *e.timing->with_extra_traffic_seconds;
  if (negligible(kept)) return std::nullopt;
  const Footprint& call = *e.footprint;
  if (!call.gathered_bytes) {
    return Finding{
        .cause = Cause::memory_bound,
        .kept = kept,
        .basis = Basis::model,
        .evidence = fmt::format("the library goes over the data {:.0f} times, a kernel for each", call.passes.value())};
  }
  Finding finding{
      .cause = Cause::scattered_reads,
      .kept = kept,
      .basis = Basis::model,
      .evidence = fmt::format("scattered columns fetch {} of sectors from a vector of {}",
                              format_bytes(*call.gathered_bytes), format_bytes(call.gathered_span.value()))};
  if (e.chosen_problem) finding.advice = "An ordering that keeps a row's columns close together would fetch less.";
  return finding;
}

}  // namespace truepeak::core::rules
