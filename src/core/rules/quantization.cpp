#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/models/by_experiment.hpp"
#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

namespace {

// Small tiles fill more SMs, but cannot be fed at the full rate.
bool is_small(const Tiling& tiling) { return tiling.rows * tiling.columns < 128 * 128; }

std::string waves_text(const Evidence& e, const Tiling& tiling) {
  const double waves = tiling.tiles / e.board.sms;
  const double whole_waves = std::ceil(waves);
  const double overhang = overhang_of(tiling, e.work.shape.value());
  const bool one = tiling.tiles == 1;
  return fmt::format("{}{:.0f} {}tile{} of {}x{}{} fill{} {:.{}f} of {:.0f} wave{} on {} SMs{}",
                     e.by_experiment() ? "" : "at best ", tiling.tiles, is_small(tiling) ? "small " : "",
                     one ? "" : "s", tiling.rows, tiling.columns,
                     tiling.splits > 1 ? fmt::format(" (k split in {})", tiling.splits) : "", one ? "s" : "", waves,
                     waves < 10 ? 2 : 1, whole_waves, whole_waves > 1 ? "s" : "", e.board.sms,
                     overhang <= 1.03 ? ""
                     : one            ? ", and overhangs the edges"
                                      : ", and overhang the edges");
}

std::string too_small_advice(double kept) {
  return fmt::format(
      "The result is too small to fill this board well. Batch several multiplies, or make m or n larger: {}.",
      gain_text(kept));
}

// Whether the fuller shape really did more in its time.
bool advise_by_experiment(const Evidence& e, Finding& finding) {
  if (!e.experiments->fuller) return false;
  const Trial& fuller = *e.experiments->fuller;
  const double more_work = fuller.shape.operations() / e.work.shape->operations();
  const double gain = more_work * e.timing->total_seconds / seconds_at_clock(e, fuller);
  if (gain < 1.05 || more_work > most_work_of_a_substitute) return false;
  finding.recoverable = std::min(1 - 1 / gain, 1 - finding.kept);
  finding.advice = fmt::format("A shape of {} takes no more waves, and its rate is {}.", to_string(fuller.shape),
                               measured_gain_text(gain));
  return true;
}

}  // namespace

std::optional<Finding> quantization(const Evidence& e) {
  if (!e.timing || !e.timing->tiling) return std::nullopt;
  const Tiling& tiling = *e.timing->tiling;
  const double kept = e.timing->this_board_seconds / e.timing->whole_waves_seconds;
  if (negligible(kept)) return std::nullopt;
  const Shape shape = e.work.shape.value();
  const bool small = is_small(tiling);
  Finding finding{
      .cause = Cause::quantization, .kept = kept, .basis = e.timing_basis(), .evidence = waves_text(e, tiling)};
  // Nearly every shape loses some percent, and a home-made kernel has tiles of its own.
  if (kept > 0.93 || e.work.code == Code::own_kernel) return finding;
  if (e.by_experiment() && (advise_by_experiment(e, finding) || !small)) return finding;
  finding.recoverable = 1 - kept;
  const Shape filled = filled_shape(shape, tiling, e.board.sms);
  finding.advice = small || filled.operations() < 1.05 * shape.operations()
                       ? too_small_advice(kept)
                       : fmt::format("A shape of {} fills the same waves, in about the same time: {}.",
                                     to_string(filled), gain_text(shape.operations() / filled.operations()));
  return finding;
}

}  // namespace truepeak::core::rules
