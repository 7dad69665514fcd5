#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/models/by_experiment.hpp"
#include "core/models/multiply.hpp"
#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

namespace {

std::string padding_advice(const Evidence& e) {
  const Shape padded = padded_shape(e.work, e.metric);
  if (padded == e.work.shape) return "Align the matrices and their leading dimensions to 128 bytes";
  return "Pad the shape to " + to_string(padded);
}

}  // namespace

std::optional<Finding> alignment(const Evidence& e) {
  if (!e.timing || !e.timing->tiling) return std::nullopt;
  const double kept = e.timing->best_kernel_seconds / e.timing->with_misalignment_seconds;
  if (negligible(kept)) return std::nullopt;
  const Alignment rows = alignment_of(e.work, e.metric);
  const bool narrow = needs_narrow_loads(e.metric, rows);
  const bool tried = e.by_experiment() && e.experiments->padded;
  // Narrow loads leave power to spare, which the padded multiply will not.
  const double clock_mhz = e.assumed_clock ? e.assumed_clock->on_this_data : e.clock_mhz.value_or(0);
  const double worth =
      narrow ? std::min(kept * std::max(1.0, clock_mhz / usual_clock_at_full_load(e)), std::sqrt(kept)) : kept;
  Finding finding{
      .cause = Cause::alignment,
      .kept = kept,
      .basis = tried ? Basis::experiment : Basis::model,
      .evidence = fmt::format("rows start at multiples of only {} bytes, so {}", std::min(rows.input, rows.output),
                              narrow ? "the library falls back to narrow loads" : "they straddle cache lines"),
      .recoverable = 1 - worth,
      .advice = fmt::format("{}: {}.", padding_advice(e), gain_text(worth))};
  // The fallback kernels differ much among themselves.
  constexpr Edges among_fallbacks{0.75, 0.7};
  if (narrow) finding.edges = among_fallbacks.times(kept);
  if (tried) {
    // There the padded multiply ran long enough to reach its own clock.
    const Trial& padded = e.experiments->padded.value();
    const double gain = e.timing->total_seconds / (narrow ? padded.seconds : seconds_at_clock(e, padded));
    finding.recoverable = std::max(0.0, 1 - 1 / gain);
    finding.advice = gain > 1 ? fmt::format("{}: {}.", padding_advice(e), measured_gain_text(gain)) : "";
  }
  return finding;
}

}  // namespace truepeak::core::rules
