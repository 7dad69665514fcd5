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
  if (!runs.shallow || !runs.deep || runs.shallow->shape.k == runs.deep->shape.k) return std::nullopt;
  const auto depth = [](const Trial& trial) { return static_cast<double>(trial.shape.k); };
  const double place =
      (static_cast<double>(shape.k) - depth(*runs.shallow)) / (depth(*runs.deep) - depth(*runs.shallow));
  const double seconds = std::lerp(seconds_at_clock(e, *runs.shallow), seconds_at_clock(e, *runs.deep), place);
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

// What a kernel's tiles cost, as ratios of times. They follow from the sizes alone, so they cannot take up another
// loss.
struct TileCosts {
  Tiling tiling;
  double empty_places = 1;
  double own = 1;  // of tiles too small to be fed at the full rate, a split k, and the layout

  [[nodiscard]] double total() const { return empty_places * own; }
};

// Where the library does not say which tile it took, the model's best stands in.
TileCosts costs_of(const Evidence& e, const std::optional<KernelTile>& tile) {
  const Timing& model = e.timing.value();
  if (!tile) {
    return {model.tiling.value(), model.whole_waves_seconds / model.ceiling_seconds,
            model.best_kernel_seconds / model.whole_waves_seconds};
  }
  const Multiply multiply{e.board,
                          e.metric,
                          e.clock_mhz.value_or(rated_clock_mhz(e.board, e.metric)),
                          e.work.shape.value(),
                          e.work.batch,
                          model.streaming_seconds,
                          e.work.layout};
  const Tiling tiling = tiling_with(multiply, *tile);
  const double in_waves =
      evenly_spread_seconds(with_rows_along_k(multiply), places_of(tiling, multiply.shape, e.board.sms));
  return {tiling, in_waves / model.ceiling_seconds, std::max(1.0, tiling.seconds / in_waves)};
}

// A loss that a change of the kernel showed, beyond what the other kernel's tiles account for. The model's time differs
// from the real one, so a step may exceed neither the share nor the time that was measured.
struct ShownLoss {
  double ratio = 1;
  double seconds = HUGE_VAL;

  [[nodiscard]] double added_to(double time) const { return std::max(time, std::min(time * ratio, time + seconds)); }
};

struct KernelCosts {
  ShownLoss misalignment;
  ShownLoss first_pick;
};

// Puts what the trials have shown into `costs`. `busy` gives a trial's time without its launch. `seconds` is that of
// the measured kernel, and `by_tiles` is what its tiles cost.
void add_shown_costs(const Evidence& e, double seconds, double by_tiles, const auto& busy, KernelCosts& costs) {
  const Timing& model = e.timing.value();
  const Experiments& runs = e.experiments.value();
  // A trial that is no faster explains nothing.
  const auto change_to = [&](const Trial& trial) {
    const double faster = std::max(busy(trial), seconds / 100);
    if (faster >= seconds) return ShownLoss{};
    const double other_tiles = costs_of(e, trial.tile).total();
    const ShownLoss loss{seconds / faster * other_tiles / by_tiles,
                         seconds - faster - model.ceiling_seconds * (by_tiles - other_tiles)};
    seconds = faster;
    by_tiles = other_tiles;
    return loss;
  };
  if (runs.best) costs.first_pick = change_to(*runs.best);
  if (runs.padded) costs.misalignment = change_to(*runs.padded);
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
  Timing time = model;
  double launch = model.launch_seconds();
  const TileCosts tiles = costs_of(e, runs.tile);
  KernelCosts kernel{.misalignment = {model.with_misalignment_seconds / model.best_kernel_seconds}};
  if (const auto line = seconds_by_other_depths(e, runs, e.work.shape.value())) {
    const double call = kept * *line;
    time.by_other_depths_seconds = call;
    if (runs.minimal) {
      launch = runs.minimal->seconds * runs.minimal->time_share.value_or(1);
      // The minimal multiply does not wait for the memory, so that wait stays with the model.
      if (!time.cached) time.ceiling_seconds += dram_start_seconds;
    }
    launch = std::min(launch, longest_launch_share * (runs.best ? std::min(call, kept * runs.best->seconds) : call));
    const auto busy = [&](const Trial& trial) { return kept * seconds_at_clock(e, trial) - launch; };
    add_shown_costs(e, call - launch, tiles.total(), busy, kernel);
    if (runs.cold && time.cached && time.memory_bound()) {
      // L2 cannot lift the rate above the arithmetic's peak.
      time.roofline_seconds =
          std::max(time.arithmetic_seconds, time.traffic_seconds / std::max(1.0, busy(*runs.cold) / (call - launch)));
      time.ceiling_seconds = std::max(time.ceiling_seconds, time.roofline_seconds);
    }
  }

  const double shortfall = control_shortfall(e).value_or(1);
  // The wait for the memory's start adds to the tiles' time, while a lower roof of L2 hides a part of it.
  const double waiting = time.cached ? 0 : time.ceiling_seconds - model.ceiling_seconds;
  const auto with_cost = [&](double cost) {
    return std::max(time.ceiling_seconds, model.ceiling_seconds * cost + waiting) / shortfall;
  };
  time.tiling = tiles.tiling;
  time.real_tiles = runs.tile.has_value();
  time.this_board_seconds = with_cost(1);
  time.whole_waves_seconds = with_cost(tiles.empty_places);
  time.best_kernel_seconds = with_cost(tiles.total());
  time.with_misalignment_seconds = kernel.misalignment.added_to(time.best_kernel_seconds);
  time.default_kernel_seconds = kernel.first_pick.added_to(time.with_misalignment_seconds);
  time.total_seconds = time.default_kernel_seconds + launch;
  return time;
}

}  // namespace truepeak::core
