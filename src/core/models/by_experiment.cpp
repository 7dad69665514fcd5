#include <algorithm>
#include <cmath>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/ledger/policy.hpp"
#include "core/models/multiply.hpp"
#include "core/models/timing.hpp"

namespace truepeak::core {
namespace {

// A tiny multiply may have a kernel that starts faster than the minimal one's, so a launch gets at most this share.
constexpr double longest_launch_share = 0.9;

// Of one call, on the line through the two other depths.
std::optional<double> seconds_by_other_depths(const Evidence& e, const Experiments& runs, Shape shape) {
  if (!runs.shallow || !runs.deep) return std::nullopt;
  const auto depth = [](const Trial& trial) { return static_cast<double>(trial.shape.k); };
  const double place =
      (static_cast<double>(shape.k) - depth(*runs.shallow)) / (depth(*runs.deep) - depth(*runs.shallow));
  const double seconds = std::lerp(seconds_at_clock(e, *runs.shallow), seconds_at_clock(e, *runs.deep), place);
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

// How much longer than the ceiling a kernel takes for the empty places in these tiles and their last wave. They cost
// arithmetic, but no traffic.
double cost_of_empty_places(const Evidence& e, Shape shape, const Tiling& tiling, double ceiling) {
  const double waves = tiling.tiles / e.board.sms;
  const double places = std::ceil(waves) / waves * overhang_of(tiling, shape);
  const double clock_mhz = e.clock_mhz.value_or(rated_clock_mhz(e.board, e.metric));
  const double busy = evenly_spread_seconds({e.board, e.metric, clock_mhz, shape, e.work.batch, 0});
  return 1 + (places - 1) * busy / ceiling;
}

// Divides what the fastest kernel loses against the ceiling among the board, the tiles and the kernel itself. Each of
// the first two takes no more than its evidence shows. `cost_of_tiles` is a ratio of times.
void divide_the_loss(const Evidence& e, double cost_of_tiles, Timing& time) {
  time.beats_typical = time.best_kernel_seconds < time.ceiling_seconds;
  time.ceiling_seconds = std::min(time.ceiling_seconds, time.best_kernel_seconds);
  time.this_board_seconds = std::min(time.ceiling_seconds / control_shortfall(e).value_or(1), time.best_kernel_seconds);
  time.whole_waves_seconds = time.this_board_seconds * std::max(1.0, cost_of_tiles);
  // Anything smaller would get no step, and so be lost from the chain.
  if ((1 + policy::smallest_step) * time.whole_waves_seconds > time.best_kernel_seconds)
    time.whole_waves_seconds = time.best_kernel_seconds;
}

// Without the line, only the control experiment can correct the model.
Timing slowed_as_the_control(const Evidence& e) {
  Timing time = e.timing.value();
  const double launch = time.launch_seconds();
  for (double* seconds : {&time.this_board_seconds, &time.whole_waves_seconds, &time.best_kernel_seconds,
                          &time.with_misalignment_seconds, &time.default_kernel_seconds})
    *seconds /= control_shortfall(e).value_or(1);
  time.total_seconds = time.default_kernel_seconds + launch;
  return time;
}

}  // namespace

double seconds_at_clock(const Evidence& e, const Trial& trial) {
  if (!e.clock_mhz || !trial.clock_mhz) return trial.seconds;
  Work work = e.work;
  work.shape = trial.shape;
  const auto modelled = [&](double clock_mhz) {
    return timing_of(e.board, e.metric, work, clock_mhz, 1).value().total_seconds;
  };
  return trial.seconds * modelled(*e.clock_mhz) / modelled(*trial.clock_mhz);
}

std::optional<double> control_shortfall(const Evidence& e) {
  const auto healthy = typical(e.board, e.benchmark);
  if (!healthy || !e.experiments || !e.experiments->control || !e.experiments->control->clock_mhz) return std::nullopt;
  const Trial& control = *e.experiments->control;
  const double time_share = control.time_share.value_or(1);
  const double share = share_of_peak(control, e.board, e.metric) / time_share;
  // A trial is only a few time slices long, and the other work may have come or gone between it and a probe.
  const double sharing = std::min(time_share, e.time_share.value_or(1));
  const double allowance = sharing < policy::shared_below ? std::max(sharing, policy::most_beyond_the_probe) : 1;
  return share < healthy->suspect_below * allowance ? std::optional(share / healthy->usual) : std::nullopt;
}

Timing timing_by_experiment(const Evidence& e, double kept) {
  const Timing& model = e.timing.value();
  const Experiments& runs = e.experiments.value();
  const Shape shape = e.work.shape.value();
  const auto line = seconds_by_other_depths(e, runs, shape);
  if (!line) return slowed_as_the_control(e);
  Timing time = model;
  time.modelled_seconds = model.total_seconds;
  time.total_seconds = kept * *line;

  double launch = model.launch_seconds();
  if (runs.minimal) {
    launch = runs.minimal->seconds * runs.minimal->time_share.value_or(1);
    // The minimal multiply does not wait for the memory, so that wait stays with the model.
    if (!time.cached) time.ceiling_seconds += dram_start_seconds;
  }
  const double fastest_call = runs.best ? std::min(time.total_seconds, kept * runs.best->seconds) : time.total_seconds;
  launch = std::min(launch, longest_launch_share * fastest_call);
  const auto busy = [&](const Trial& trial) { return kept * seconds_at_clock(e, trial) - launch; };
  // A trial that is no faster explains nothing.
  const auto at_most = [&](const Trial& trial, double seconds) {
    return std::clamp(busy(trial), seconds / 100, seconds);
  };
  time.default_kernel_seconds = time.total_seconds - launch;
  const double unpadded = runs.best ? at_most(*runs.best, time.default_kernel_seconds) : time.default_kernel_seconds;
  const double padded_by_model = std::clamp(unpadded * model.best_kernel_seconds / model.with_misalignment_seconds,
                                            std::min(time.ceiling_seconds, unpadded), unpadded);
  time.with_misalignment_seconds = unpadded;
  time.best_kernel_seconds = runs.padded ? at_most(*runs.padded, unpadded) : padded_by_model;

  if (runs.cold && time.cached && time.memory_bound()) {
    // L2 cannot lift the rate above the arithmetic's peak.
    time.roofline_seconds = std::max(
        time.arithmetic_seconds, time.traffic_seconds / std::max(1.0, busy(*runs.cold) / time.default_kernel_seconds));
    time.ceiling_seconds = std::max(time.ceiling_seconds, time.roofline_seconds);
  }

  auto tile = runs.tile;  // of the fastest kernel
  if (runs.best && unpadded < time.default_kernel_seconds) tile = runs.best->tile;
  if (runs.padded && time.best_kernel_seconds < unpadded) tile = runs.padded->tile;
  double cost_of_tiles = model.whole_waves_seconds / model.ceiling_seconds;
  if (tile) {
    time.tiling = tiling_of(*tile, shape, e.work.batch);
    cost_of_tiles = std::max(cost_of_tiles, cost_of_empty_places(e, shape, *time.tiling, time.ceiling_seconds));
  }
  if (runs.fuller && busy(*runs.fuller) > 0) {
    const double more_work = runs.fuller->shape.operations() / shape.operations();
    if (more_work <= most_work_of_a_substitute)
      cost_of_tiles = std::max(cost_of_tiles, time.best_kernel_seconds * more_work / busy(*runs.fuller));
  }
  divide_the_loss(e, cost_of_tiles, time);
  return time;
}

}  // namespace truepeak::core
