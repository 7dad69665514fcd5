#include "core/evidence/experiments.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantity.hpp"

namespace truepeak::core {
namespace {

constexpr std::pair<const char*, std::optional<Trial> Experiments::*> trial_names[] = {
    {"shallow", &Experiments::shallow}, {"deep", &Experiments::deep},       {"best", &Experiments::best},
    {"padded", &Experiments::padded},   {"fuller", &Experiments::fuller},   {"eager", &Experiments::eager},
    {"cold", &Experiments::cold},       {"control", &Experiments::control}, {"minimal", &Experiments::minimal},
    {"whole", &Experiments::whole}};

void save_tile(Details& details, const std::string& prefix, const std::optional<KernelTile>& tile) {
  if (!tile) return;
  details[prefix + "tile_m"] = tile->rows;
  details[prefix + "tile_n"] = tile->columns;
  details[prefix + "splits"] = tile->splits;
  if (tile->cluster_rows * tile->cluster_columns == 1) return;
  details[prefix + "cluster_m"] = tile->cluster_rows;
  details[prefix + "cluster_n"] = tile->cluster_columns;
}

std::optional<KernelTile> saved_tile(const Details& details, const std::string& prefix) {
  if (!details.contains(prefix + "tile_m")) return std::nullopt;
  const auto whole = [&](const char* key) { return static_cast<int>(find_detail(details, prefix + key).value_or(1)); };
  return KernelTile{whole("tile_m"), whole("tile_n"), whole("splits"), whole("cluster_m"), whole("cluster_n")};
}

double tiles_along(std::uint64_t length, int side) { return std::ceil(static_cast<double>(length) / side); }

}  // namespace

Details details_of(const Experiments& experiments) {
  Details details;
  for (const auto& [name, member] : trial_names) {
    const std::optional<Trial>& trial = experiments.*member;
    if (!trial) continue;
    const auto put = [&, prefix = std::string(name) + "."](const char* key, auto value) {
      details[prefix + key] = static_cast<double>(value);
    };
    put("m", trial->shape.m);
    put("n", trial->shape.n);
    put("k", trial->shape.k);
    put("seconds", trial->seconds);
    if (trial->clock_mhz) put("clock_mhz", *trial->clock_mhz);
    if (trial->time_share) put("time_share", *trial->time_share);
    save_tile(details, std::string(name) + ".", trial->tile);
  }
  save_tile(details, "", experiments.tile);
  if (experiments.other_proposals_timed) details["other_proposals_timed"] = *experiments.other_proposals_timed;
  return details;
}

std::optional<Experiments> experiments_in(const Details& details) {
  Experiments experiments{.tile = saved_tile(details, "")};
  if (const auto timed = find_detail(details, "other_proposals_timed"))
    experiments.other_proposals_timed = static_cast<int>(*timed);
  bool any = experiments.tile || experiments.other_proposals_timed;
  for (const auto& [name, member] : trial_names) {
    const std::string prefix = std::string(name) + ".";
    if (!details.contains(prefix + "seconds")) continue;
    const auto side = [&](const char* key) { return static_cast<std::uint64_t>(details.at(prefix + key)); };
    experiments.*member = Trial{{side("m"), side("n"), side("k")},
                                details.at(prefix + "seconds"),
                                find_detail(details, prefix + "clock_mhz"),
                                saved_tile(details, prefix),
                                find_detail(details, prefix + "time_share")};
    any = true;
  }
  // It is the same kernel, and some saved runs name its tile only there.
  if (!experiments.tile && experiments.deep) experiments.tile = experiments.deep->tile;
  return any ? std::optional(experiments) : std::nullopt;
}

double share_of_peak(const Trial& trial, const Board& board, Metric metric) {
  return trial.shape.operations() / trial.seconds /
         (board.sms * board.rates.dense.at(metric) * trial.clock_mhz.value() * mega);
}

Tiling tiling_of(const KernelTile& tile, Shape shape, std::uint64_t batch) {
  const double layers = static_cast<double>(batch) * tile.splits;
  const double tiles = tiles_along(shape.m, tile.rows) * tiles_along(shape.n, tile.columns) * layers;
  const double clusters = tiles_along(shape.m, tile.rows * tile.cluster_rows) *
                          tiles_along(shape.n, tile.columns * tile.cluster_columns) * layers;
  return {.rows = tile.rows,
          .columns = tile.columns,
          .splits = tile.splits,
          .tiles = tiles,
          .empty_tiles = clusters * tile.cluster_rows * tile.cluster_columns - tiles};
}

Shape in_whole_tiles(Shape shape, const KernelTile& tile) {
  return {static_cast<std::uint64_t>(tiles_along(shape.m, tile.rows) * tile.rows),
          static_cast<std::uint64_t>(tiles_along(shape.n, tile.columns) * tile.columns), shape.k};
}

double overhang_of(const Tiling& tiling, Shape shape) {
  return tiles_along(shape.m, tiling.rows) * tiling.rows / static_cast<double>(shape.m) *
         tiles_along(shape.n, tiling.columns) * tiling.columns / static_cast<double>(shape.n);
}

double places_of(const Tiling& tiling, Shape shape, int sms) {
  return tiling.whole_waves(sms) * sms / tiling.tiles * overhang_of(tiling, shape);
}

Shape filled_shape(Shape shape, const Tiling& tiling, int sms) {
  const double room = std::min(tiling.whole_waves(sms) * sms / tiling.tiles + 1e-9,
                               most_work_of_a_substitute / overhang_of(tiling, shape));
  if (room < 1) return shape;
  const double down = tiles_along(shape.m, tiling.rows);
  const double across = tiles_along(shape.n, tiling.columns);
  const auto grown = [&](double tiles_down, double tiles_across) {
    return Shape{static_cast<std::uint64_t>(tiles_down * tiling.rows),
                 static_cast<std::uint64_t>(tiles_across * tiling.columns), shape.k};
  };
  const Shape taller = grown(std::floor(down * room), across);
  const Shape wider = grown(down, std::floor(across * room));
  return taller.operations() >= wider.operations() ? taller : wider;
}

Shape padded_shape(const Work& work, Metric metric) {
  const auto [input, output] = element_bytes(metric);
  const auto padded = [](std::uint64_t length, double bytes) {
    const auto step = static_cast<std::uint64_t>(Alignment::whole_line / bytes);
    return (length + step - 1) / step * step;
  };
  const Shape shape = work.shape.value();
  Shape better = shape;
  if (a_rows_along_k(work.layout) || b_rows_along_k(work.layout)) better.k = padded(shape.k, input);
  if (!a_rows_along_k(work.layout)) better.m = padded(shape.m, input);
  if (!b_rows_along_k(work.layout)) {
    better.n = padded(shape.n, input);
  } else if (std::min(shape.m, shape.n) > 1) {
    better.n = padded(shape.n, output);
  }
  return better;
}

}  // namespace truepeak::core
