#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "core/evidence/experiments.hpp"
#include "core/models/multiply.hpp"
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
  return Spreading{tiling, swept.device.gpu->sms, waves, waves / std::ceil(waves) / overhang_of(tiling, shape)};
}

void name_by_tiles(const Swept& swept, const Spreading& before, const Spreading& after, double loss, Cliff& cliff) {
  if (!accounts_for(std::log(before.useful / after.useful), loss)) return;
  const auto fill = [](const Spreading& each) { return each.waves / std::ceil(each.waves); };
  const double by_waves = fill(before) / fill(after);
  const bool wave = by_waves * by_waves >= before.useful / after.useful;
  name_cliff(
      cliff, wave ? Mechanism::new_wave : Mechanism::overhang,
      wave ? "a partly filled wave" : "tiles overhang the matrix",
      fmt::format("at {}, {:.0f} tiles of {} fill {:.2f} of {:.0f} waves (rounds of tiles) on {} SMs. Only "
                  "{:.0f}% of the SMs' time is useful work, while at {} it is {:.0f}%",
                  swept.text(cliff.after.at), after.tiling.tiles, after.tile(), after.waves, std::ceil(after.waves),
                  after.sms, 100 * after.useful, swept.text(cliff.before.at), 100 * before.useful));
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
  if (before && after && before->tile() != after->tile()) {
    name_cliff(cliff, Mechanism::other_kernel, "the library changes kernel",
               fmt::format("it picks tiles of {} at {}, and of {} at {}", before->tile(), swept.text(cliff.before.at),
                           after->tile(), swept.text(cliff.after.at)));
  }
}

}  // namespace

std::vector<Cliff> multiply_cliffs(const Swept& swept) {
  std::vector<Cliff> cliffs;
  if (const auto knee = half_rate_knee(swept)) name_by_idle_sms(swept, cliffs.emplace_back(*knee));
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
