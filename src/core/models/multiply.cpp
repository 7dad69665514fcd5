#include "core/models/multiply.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/quantity.hpp"
#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/evidence/experiments.hpp"
#include "core/models/multiply_kernels.hpp"

namespace truepeak::core {
namespace {

// The exponent of the norm that joins the times of arithmetic and loads.
constexpr double operand_overlap = 11;

double norm(double a, double b, double exponent) {
  const double larger = std::max(a, b);
  return larger * std::pow(1 + std::pow(std::min(a, b) / larger, exponent), 1 / exponent);
}

// A small tile loads more for each operation.
double own_loads_cost(const KernelFamily& family, KernelTile tile) {
  const auto cost = [&](KernelTile of) { return 1 + family.own_loads_side * (1.0 / of.rows + 1.0 / of.columns); };
  return std::max(1.0, cost(tile) / cost(family.typical_tile));
}

double operations_a_cycle(const Multiply& multiply) {
  return multiply.board.rates.dense.at(multiply.metric) *
         typical(multiply.board, multiply_id(multiply.metric)).value().usual;
}

// For each element of k, at `rate` operations a cycle.
double tile_step_cycles(const KernelFamily& family, KernelTile tile, Metric metric, double rate) {
  const double loaded = (tile.rows + tile.columns) * element_bytes(metric).input;
  return norm(2 * tile.rows * tile.columns / (rate * family.arithmetic_share) * own_loads_cost(family, tile),
              loaded / family.operand_bytes_a_cycle, operand_overlap);
}

// SMs start together, so at first they all write at once, and wait for the memory.
double first_writes_seconds(const Multiply& multiply, const KernelFamily& family) {
  const double bytes = std::min(outputs_of(multiply) * element_bytes(multiply.metric).output,
                                family.bytes_written_in_step * multiply.board.sms);
  return bytes / peak(multiply.board, Metric::memory_write).value_or(HUGE_VAL);
}

Tiling best_tiling_in(const KernelFamily& family, const Multiply& multiply, Alignment alignment) {
  const double rate = operations_a_cycle(multiply);
  const double hertz = multiply.clock_mhz * mega;
  const auto [input, output] = element_bytes(multiply.metric);
  const double partial_sums_seconds = outputs_of(multiply) * family.seconds_a_partial_sum;

  Tiling best{.seconds = HUGE_VAL};
  for (KernelTile tile : family.tiles) {
    const double step_cycles = tile_step_cycles(family, tile, multiply.metric, rate);
    const double output_cycles =
        tile.rows * tile.columns * output * family.cycles_an_output_byte / row_share(alignment.output);
    for (const int splits : family.splits) {
      tile.splits = splits;
      const Tiling tiling = tiling_of(tile, multiply.shape, multiply.batch);
      const double tiles = tiling.tiles;
      const double whole_waves = tiling.whole_waves(multiply.board.sms);
      const double waves =
          std::lerp(whole_waves, std::max(1.0, tiles / multiply.board.sms), family.idle_share_regained);
      double depth = static_cast<double>(multiply.shape.k) / splits;
      if (family.k_step > 0) depth = std::ceil(depth / family.k_step) * family.k_step;
      const double stepping = waves * depth * step_cycles / hertz;
      const double summing = splits > 1 ? family.split_seconds + splits * partial_sums_seconds : 0;
      // Most choices lose already here, which spares their norms.
      if (stepping + summing < best.seconds) {
        const double loading = tiles * depth * (tile.rows + tile.columns) * input / family.operand_bytes_a_second;
        const double writing = (waves - 1 + family.last_output_cost) * output_cycles / hertz;
        const double busy = norm(stepping, loading, operand_overlap) + writing;
        const double seconds = norm(busy, multiply.memory_seconds, family.memory_overlap) + summing;
        if (seconds < best.seconds) best = {tile.rows, tile.columns, splits, tiles, seconds, tiling.empty_tiles};
      }
      if (whole_waves > family.splits_up_to_waves) break;
    }
  }
  best.seconds += family.start_seconds + first_writes_seconds(multiply, family);
  return best;
}

}  // namespace

bool has_tile_loader(const Board& board, Metric metric) {
  const std::string& capability = board.rates.capability;
  return in_group(id_of(metric), "tensor") &&
         (capability == "9.0" || capability.starts_with("10.") || capability.starts_with("11."));
}

bool has_fine_tiles(const Board& board, Metric metric) {
  return has_tile_loader(board, metric) && element_bytes(metric).input == 2;
}

Alignment alignment_of(const Work& work, Metric metric) {
  if (work.alignment_bytes) return {*work.alignment_bytes, *work.alignment_bytes};
  const auto of_rows = [](std::uint64_t length, double bytes) {
    const auto row = static_cast<std::uint64_t>(std::ceil(static_cast<double>(length) * bytes));
    return static_cast<int>(std::gcd(row, std::uint64_t{Alignment::whole_line}));
  };
  const auto [input, output] = element_bytes(metric);
  const Shape shape = work.shape.value();
  // A result of one row or column is contiguous.
  return {std::min(of_rows(a_rows_along_k(work.layout) ? shape.k : shape.m, input),
                   of_rows(b_rows_along_k(work.layout) ? shape.k : shape.n, input)),
          std::min(shape.m, shape.n) == 1 ? Alignment::whole_line : of_rows(shape.n, output)};
}

bool needs_narrow_loads(Metric metric, Alignment alignment) {
  return has_tensor_rating(metric) && std::min(alignment.input, alignment.output) < Alignment::widest_load;
}

double overlapped(double compute_seconds, double memory_seconds) {
  return norm(compute_seconds, memory_seconds, usual_memory_overlap);
}

Multiply with_rows_along_k(Multiply multiply) {
  multiply.layout = Layout::nt;
  return multiply;
}

double evenly_spread_seconds(const Multiply& multiply, double places) {
  const double rate = operations_a_cycle(multiply);
  const KernelFamily family = kernel_family(multiply, {});
  const double hertz = multiply.clock_mhz * mega;
  const auto bytes = element_bytes(multiply.metric);
  const KernelTile tile = family.tiles.front();
  const auto largest_step = [&](const KernelFamily& of) {
    const double loading = multiply.board.sms * (tile.rows + tile.columns) * bytes.input / of.operand_bytes_a_second;
    return norm(tile_step_cycles(of, tile, multiply.metric, rate), loading * hertz, operand_overlap);
  };
  const double layout_cost = largest_step(family) / largest_step(kernel_family(with_rows_along_k(multiply), {}));
  // No tiling may beat this time, so the last wave counts here only where it is cheaper.
  const double last_wave = std::min<double>(outputs_of(multiply), multiply.board.sms * tile.rows * tile.columns);
  const double outputs = outputs_of(multiply) - last_wave * std::max(0.0, 1 - family.last_output_cost);
  const double cycles = static_cast<double>(multiply.batch) * multiply.shape.operations() / rate * layout_cost +
                        outputs * bytes.output * family.cycles_an_output_byte;
  return norm(places * cycles / multiply.board.sms / hertz, multiply.memory_seconds, family.memory_overlap) +
         first_writes_seconds(multiply, family);
}

Tiling best_tiling(const Multiply& multiply, Alignment alignment) {
  Tiling best{.seconds = HUGE_VAL};
  for (const KernelFamily& family : eligible_families(multiply, alignment))
    best = std::ranges::min(best, best_tiling_in(family, multiply, alignment), {}, &Tiling::seconds);
  return best;
}

Tiling tiling_with(const Multiply& multiply, const KernelTile& tile) {
  Tiling best{.seconds = HUGE_VAL};
  for (KernelFamily& family : eligible_families(multiply, {})) {
    family.tiles = {tile};
    family.splits = {tile.splits};
    best = std::ranges::min(best, best_tiling_in(family, multiply, {}), {}, &Tiling::seconds);
  }
  return best;
}

}  // namespace truepeak::core
