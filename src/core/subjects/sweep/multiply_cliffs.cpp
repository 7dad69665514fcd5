#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "core/catalog/peaks.hpp"
#include "core/evidence/experiments.hpp"
#include "core/models/multiply.hpp"
#include "core/models/timing.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {
namespace {

constexpr double least_multiply_cliff = 0.05;  // on a GPU

Shape cube_at(const Swept& swept, std::size_t point) {
  const auto side = static_cast<std::uint64_t>(swept.curve[point].at);
  return {side, side, side};
}

Alignment rows_at(const Swept& swept, std::size_t point) {
  return alignment_of({.shape = cube_at(swept, point)}, swept.results[point]->metric.value());
}

// How the kernel that ran spread one point's output over the SMs.
struct Spreading {
  Tiling tiling;
  int sms = 0;
  double waves = 0;
  double useful = 0;  // the share of the whole waves' work that was asked for
  std::optional<Trial> whole;

  [[nodiscard]] double whole_waves() const { return tiling.whole_waves(sms); }
  [[nodiscard]] std::string tile() const {
    return fmt::format("{}x{}{}", tiling.rows, tiling.columns,
                       tiling.splits > 1 ? fmt::format(" (k split in {})", tiling.splits) : "");
  }
};

std::optional<Spreading> spreading_at(const Swept& swept, std::size_t point) {
  const auto experiments = experiments_in(swept.results[point]->measured()->details);
  if (!experiments || !experiments->tile || !swept.device.gpu) return std::nullopt;
  const Shape shape = cube_at(swept, point);
  const Tiling tiling = tiling_of(*experiments->tile, shape, 1);
  const double waves = tiling.tiles / swept.device.gpu->sms;
  return Spreading{tiling, swept.device.gpu->sms, waves, 1 / places_of(tiling, shape, swept.device.gpu->sms),
                   experiments->whole};
}

void name_by_tiles(const Swept& swept, const Spreading& before, const Spreading& after, double loss, Cliff& cliff) {
  if (!accounts_for(std::log(before.useful / after.useful), loss)) return;
  const auto fill = [](const Spreading& each) { return each.waves / each.whole_waves(); };
  const double by_waves = fill(before) / fill(after);
  const bool wave = by_waves * by_waves >= before.useful / after.useful;
  const std::string groups = after.whole_waves() > std::ceil(after.waves)
                                 ? fmt::format(", since the kernel runs them in groups, which adds {:.0f} empty ones",
                                               after.tiling.empty_tiles)
                                 : "";
  name_cliff(cliff, wave ? Mechanism::new_wave : Mechanism::overhang,
             wave ? "a partly filled wave" : "tiles overhang the matrix",
             fmt::format("at {}, {:.0f} tiles of {} fill {:.2f} of {:.0f} waves (rounds of tiles) on {} SMs{}. Only "
                         "{:.0f}% of the SMs' time is useful work, while at {} it is {:.0f}%",
                         swept.text(cliff.after.at), after.tiling.tiles, after.tile(), after.waves, after.whole_waves(),
                         after.sms, groups, 100 * after.useful, swept.text(cliff.before.at), 100 * before.useful));
}

// What the tiles at the edges cost beyond whole ones, as a logarithm, and with the clock's change taken out.
double cost_of_ragged_edges(const Swept& swept, std::size_t point) {
  const auto whole = spreading_at(swept, point).value_or(Spreading{}).whole;
  if (!whole) return 0;
  const double operations = cube_at(swept, point).operations();
  const CurvePoint& ragged = swept.curve[point];
  return std::max(0.0, loss_between({.speed = operations / whole->seconds, .clock_mhz = whole->clock_mhz}, ragged));
}

void name_by_edges(const Swept& swept, Fall fall, const Spreading& after, Cliff& cliff) {
  const double cost = cost_of_ragged_edges(swept, fall.after) - cost_of_ragged_edges(swept, fall.before);
  if (!after.whole || !accounts_for(cost, swept.loss(fall))) return;
  name_cliff(cliff, Mechanism::overhang, "slow tiles at the edges",
             fmt::format("at {}, tiles of {} overhang the matrix, and a call takes {}. The same kernel takes only {} "
                         "for the larger shape {}, whose tiles are whole",
                         swept.text(cliff.after.at), after.tile(),
                         format_seconds(cube_at(swept, fall.after).operations() / cliff.after.value),
                         format_seconds(after.whole->seconds), to_string(after.whole->shape)));
}

// With a single wave, no tile's arithmetic hides another's first loads or last stores.
void name_by_one_wave(const Swept& swept, Cliff& knee) {
  const std::size_t point = swept.point_at(knee.before.at);
  const auto spreading = spreading_at(swept, point);
  const Metric metric = swept.results[point]->metric.value();
  if (!spreading || spreading->whole_waves() > 1 || !peak(swept.board, metric)) return;
  const Timing time =
      timing_of(swept.board, metric, {.shape = cube_at(swept, point)}, swept.board.boost_mhz, 1).value();
  if (!accounts_for(std::log(time.total_seconds / time.arithmetic_seconds), std::numbers::ln2)) return;
  name_cliff(knee, Mechanism::fixed_cost, "the start and end of a call",
             fmt::format("{}. At {} each SM has only one tile, so nothing hides the launch, the first loads and the "
                         "last stores. The arithmetic takes {} of a call's {}",
                         knee.evidence, swept.text(knee.before.at), format_seconds(time.arithmetic_seconds),
                         format_seconds(cube_at(swept, point).operations() / knee.before.value)));
}

void name_by_idle_sms(const Swept& swept, Cliff& knee) {
  const auto spreading = spreading_at(swept, swept.point_at(knee.before.at));
  if (!spreading || spreading->waves >= 1 || !accounts_for(-std::log(spreading->useful), std::numbers::ln2)) return;
  name_cliff(knee, Mechanism::new_wave, "too few tiles",
             fmt::format("{}. At {} there are {:.0f} tiles of {} for {} SMs", knee.evidence, swept.text(knee.before.at),
                         spreading->tiling.tiles, spreading->tile(), spreading->sms));
}

void name_multiply_fall(const Swept& swept, Fall fall, Cliff& cliff) {
  const Metric metric = swept.results[fall.after]->metric.value();
  const Alignment rows = rows_at(swept, fall.after);
  const bool worse_rows = rows.input < rows_at(swept, fall.before).input;
  const std::string row_text =
      fmt::format("rows of {} values start at multiples of only {} bytes", swept.text(cliff.after.at), rows.input);
  if (worse_rows && needs_narrow_loads(metric, rows)) {
    name_cliff(cliff, Mechanism::narrow_rows, "misaligned rows",
               fmt::format("{}, and the fast kernels need multiples of {}", row_text, Alignment::widest_load));
  }
  const auto before = spreading_at(swept, fall.before);
  const auto after = spreading_at(swept, fall.after);
  if (before && after) name_by_tiles(swept, *before, *after, swept.loss(fall), cliff);
  if (worse_rows) {
    name_cliff(cliff, Mechanism::split_lines, "rows split cache lines",
               fmt::format("{}, and a cache line has {} bytes", row_text, Alignment::whole_line));
  }
  if (after) name_by_edges(swept, fall, *after, cliff);
  if (before && after && before->tile() != after->tile()) {
    name_cliff(cliff, Mechanism::other_kernel, "the library changes kernel",
               fmt::format("it picks tiles of {} at {}, and of {} at {}", before->tile(), swept.text(cliff.before.at),
                           after->tile(), swept.text(cliff.after.at)));
  }
}

}  // namespace

std::vector<Cliff> multiply_cliffs(const Swept& swept) {
  std::vector<Cliff> cliffs;
  if (const auto knee = half_rate_knee(swept)) {
    name_by_idle_sms(swept, cliffs.emplace_back(*knee));
    name_by_one_wave(swept, cliffs.back());
  }
  if (!swept.device.gpu) {
    for (const Fall fall : lasting_falls(swept.curve, least_cliff)) cliffs.push_back(swept.cliff_at(fall));
    return cliffs;
  }
  // Each size may get another kernel, so one low point is a finding. Its rival is the last one with rows as good.
  for (Fall fall{0, 1}; fall.after < swept.curve.size(); ++fall.after) {
    const int alignment = rows_at(swept, fall.after).input;
    fall.before = fall.after - 1;
    while (fall.before > 0 && rows_at(swept, fall.before).input < alignment) --fall.before;
    if (!is_clear_fall(swept.curve, fall, least_multiply_cliff)) continue;
    Cliff& cliff = cliffs.emplace_back(swept.cliff_at(fall));
    cliff.position = cliff.after.at;
    name_multiply_fall(swept, fall, cliff);
  }
  return cliffs;
}

}  // namespace truepeak::core
