// The kernel of a matrix multiply: its tiles, its loads, and whether it is the library's best.

#include <algorithm>
#include <cmath>

#include "core/models/multiply.hpp"
#include "core/models/timing.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

// Smaller tiles fill more SMs, but cannot be fed at the full rate.
constexpr int full_tile_area = 128 * 128;
constexpr double overhang_shows_above = 1.03;
constexpr double few_waves_below = 10;  // which are given with two decimals
// Nearly every shape loses some percent to its tiles.
constexpr double usual_tile_loss_above = 0.93;
// Another shape is advised only if it does this much more in its time.
constexpr double worth_another_shape_from = 1.05;
// The kernels for misaligned rows differ much among themselves.
constexpr Edges among_narrow_kernels{0.75, 0.7};

bool is_small(const Tiling& tiling) { return tiling.rows * tiling.columns < full_tile_area; }

// How many times as fast as the multiply a trial was. The state of the board slowed both alike.
double gain_over(const Evidence& e, double trial_seconds) {
  return e.timing.value().call_seconds() / (trial_seconds * kept_by_board(e));
}

std::string measured_gain_text(double gain) { return speed_text(gain) + ", as measured"; }

std::string waves_text(const Evidence& e, const Tiling& tiling, Shape shape) {
  const double waves = tiling.tiles / e.board.sms;
  const double whole_waves = tiling.whole_waves(e.board.sms);
  const bool one = tiling.tiles == 1;
  std::string text = fmt::format("{}{:.0f} {}{} of {}x{}", e.timing.value().real_tiles ? "" : "at best ", tiling.tiles,
                                 is_small(tiling) ? "small " : "", one ? "tile" : "tiles", tiling.rows, tiling.columns);
  if (tiling.splits > 1) text += fmt::format(" (k split in {})", tiling.splits);
  text += fmt::format(" {} {:.{}f} of {:.0f} {} on {} SMs", one ? "fills" : "fill", waves,
                      waves < few_waves_below ? 2 : 1, whole_waves, whole_waves > 1 ? "waves" : "wave", e.board.sms);
  if (overhang_of(tiling, shape) > overhang_shows_above)
    text += fmt::format(", and {} the matrix's edges", one ? "overhangs" : "overhang");
  if (whole_waves > std::ceil(waves))
    text += fmt::format("; the kernel runs them in groups, which adds {:.0f} empty ones", tiling.empty_tiles);
  return text;
}

// Whether the fuller shape really did more in its time.
bool advise_by_experiment(const Evidence& e, Shape shape, Finding& finding) {
  const auto& fuller = e.experiments.value().fuller;
  if (!fuller) return false;
  const double more_work = fuller->shape.operations() / shape.operations();
  const double gain = more_work * gain_over(e, seconds_at_clock(e, *fuller));
  if (gain < worth_another_shape_from || more_work > most_work_of_a_substitute) return false;
  finding.recoverable = std::min(1 - 1 / gain, 1 - finding.kept);
  finding.advice = fmt::format("A shape of {} leaves fewer SMs idle, and its rate is {}.", to_string(fuller->shape),
                               measured_gain_text(gain));
  return true;
}

std::optional<Finding> quantization(const Evidence& e) {
  if (!e.timing || !e.timing->tiling || !e.work.shape) return std::nullopt;
  const Timing& time = *e.timing;
  const Tiling& tiling = *e.timing->tiling;
  const Shape shape = *e.work.shape;
  const double kept = time.this_board_seconds / time.whole_waves_seconds;
  if (negligible(kept)) return std::nullopt;
  Finding finding{
      .cause = Cause::quantization, .kept = kept, .basis = Basis::model, .evidence = waves_text(e, tiling, shape)};
  // A home-made kernel has tiles of its own.
  if (kept > usual_tile_loss_above || e.work.code == Code::own_kernel) return finding;
  if (e.by_experiment() && (advise_by_experiment(e, shape, finding) || !is_small(tiling))) return finding;

  offer_remedy(
      finding,
      "The output matrix is too small to keep this board busy. Batch several multiplies, or make m or n larger", kept);
  const Shape filled = filled_shape(shape, tiling, e.board.sms);
  if (!is_small(tiling) && filled.operations() >= worth_another_shape_from * shape.operations()) {
    finding.advice = fmt::format("A shape of {} leaves fewer SMs idle, and does more in about the same time: {}.",
                                 to_string(filled), gain_text(shape.operations() / filled.operations()));
  }
  return finding;
}

std::string why_the_kernel_is_slow(const Evidence& e, const Timing& time) {
  if (!time.real_tiles || (e.metric == Metric::tensor_tf32 && e.work.layout != Layout::nt))
    return fmt::format("in the layout {}, the kernel must transpose the numbers as it loads them",
                       id_of(e.work.layout));
  const Tiling& tiling = time.tiling.value();
  if (tiling.splits > 1) return fmt::format("the kernel splits k in {} parts, and must add them up", tiling.splits);
  return fmt::format("tiles of {}x{} wait for their loads and stores", tiling.rows, tiling.columns);
}

// No run showed a way round this loss, so it is not the user's to win back.
std::optional<Finding> slow_kernel(const Evidence& e) {
  if (!e.timing) return std::nullopt;
  const double kept = e.timing->whole_waves_seconds / e.timing->best_kernel_seconds;
  if (negligible(kept)) return std::nullopt;
  return Finding{Cause::slow_kernel, kept, Basis::model, why_the_kernel_is_slow(e, *e.timing)};
}

std::optional<Finding> alignment(const Evidence& e) {
  if (!e.timing || !e.timing->tiling) return std::nullopt;
  const double kept = e.timing->best_kernel_seconds / e.timing->with_misalignment_seconds;
  if (negligible(kept)) return std::nullopt;
  const Alignment rows = alignment_of(e.work, e.metric);
  const bool narrow = needs_narrow_loads(e.metric, rows);
  Finding finding{
      .cause = Cause::alignment,
      .kept = kept,
      .basis = Basis::model,
      .evidence = fmt::format(
          "rows start at multiples of only {} bytes, so {}", std::min(rows.input, rows.output),
          narrow ? "the library must load them in small pieces" : "they load more slowly than at multiples of 128")};
  if (narrow) finding.edges = among_narrow_kernels.times(kept);

  const Shape padded = padded_shape(e.work, e.metric);
  const std::string remedy = padded == e.work.shape ? "Align the matrices and their leading dimensions to 128 bytes"
                                                    : "Pad the shape to " + to_string(padded);
  if (e.by_experiment() && e.experiments && e.experiments->padded) {
    // There the padded multiply ran long enough to reach its own clock.
    const Trial& trial = *e.experiments->padded;
    const double gain = gain_over(e, narrow ? trial.seconds : seconds_at_clock(e, trial));
    finding.basis = Basis::experiment;
    finding.recoverable = std::max(0.0, 1 - 1 / gain);
    if (gain > 1) finding.advice = fmt::format("{}: {}.", remedy, measured_gain_text(gain));
    return finding;
  }
  // Narrow loads leave power to spare, which the padded multiply will not.
  Evidence at_full_load = e;
  at_full_load.timing.reset();
  const double clock_mhz = e.assumed_clock ? e.assumed_clock->on_this_data : e.clock_mhz.value_or(0);
  const double worth =
      narrow ? std::min(kept * std::max(1.0, clock_mhz / usual_clock(at_full_load).on_this_data), std::sqrt(kept))
             : kept;
  offer_remedy(finding, remedy, worth);
  return finding;
}

std::optional<Finding> first_pick(const Evidence& e) {
  if (!e.timing || !e.experiments || !e.experiments->best || !e.by_experiment()) return std::nullopt;
  const Timing& time = *e.timing;
  const double kept = time.with_misalignment_seconds / time.default_kernel_seconds;
  const double gain = gain_over(e, seconds_at_clock(e, *e.experiments->best));
  // Where its tiles are all that slows the first pick, the step is empty, but the advice holds.
  if (gain < 1 + policy::smallest_step) return std::nullopt;
  const auto& tile = e.experiments->best->tile;
  return Finding{.cause = Cause::slow_kernel,
                 .kept = kept,
                 .basis = Basis::experiment,
                 .evidence = "the library's first pick is slower than another of its kernels" +
                             (tile ? fmt::format(", with tiles of {}x{}", tile->rows, tile->columns) : "") +
                             (negligible(kept) ? "; the steps above hold that loss" : ""),
                 .recoverable = 1 - 1 / gain,
                 .advice = fmt::format("Time the kernels that the library offers and keep the best: {}.",
                                       measured_gain_text(gain))};
}

}  // namespace

std::vector<Finding> multiply_stage(const Evidence& e) {
  return run_rules(e, {quantization, slow_kernel, alignment, first_pick});
}

}  // namespace truepeak::core::rules
