#include "core/models/multiply.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/quantity.hpp"
#include "core/catalog/typical.hpp"
#include "core/evidence/experiments.hpp"

namespace truepeak::core {
namespace {

// Fitted to the 110 aligned single BF16 shapes of tests/recordings/h200-shapes.csv; the rate of narrow loads is from
// its misaligned ones. The test set, h100-shapes.csv, was recorded afterwards with `bench/shapes.py --seed 2`. In
// batches of 16, the median error is 7.4% (15 shapes).
constexpr double operand_bytes_a_cycle = 69;  // into one SM
constexpr double ragged_row_share = 0.70;     // of that, for rows that start inside a 32-byte sector
constexpr double narrow_loads_a_cycle = 3;    // of up to four bytes each
constexpr double cycles_an_output_byte = 0.053;
constexpr double split_seconds = 3.2e-6;
// The exponents of the norms that join two times: 1 would add them, and infinity take the larger.
constexpr double operand_overlap = 11;
constexpr double memory_overlap = 2.8;
// Warps that load their own operands spend as long on it as on the arithmetic in a tile of twice this side.
constexpr double own_loads_side = 32;
// The library's typical share already holds the loads of a square tile of this side.
constexpr double typical_tile_side = 128;
constexpr int sector_bytes = 32;

// Each also comes transposed. The accumulators of a tile must fit into an SM's registers.
std::vector<KernelTile> tiles_of(const std::vector<int>& heights, const std::vector<int>& widths, int largest_area) {
  std::vector<KernelTile> tiles;
  for (const int height : heights) {
    for (const int width : widths) {
      if (height * width <= largest_area) tiles.insert(tiles.end(), {{height, width}, {width, height}});
    }
  }
  return tiles;
}

std::vector<int> fine_widths() {
  constexpr int widest = 256;
  constexpr int step = 8;
  std::vector<int> widths;
  for (int width = widest; width > 0; width -= step) widths.push_back(width);
  return widths;
}

const std::vector<KernelTile>& library_tiles(bool fine) {
  static const auto coarse_tiles = tiles_of({256, 128, 64, 32}, {128, 64, 32, 16}, 256 * 128);
  static const auto fine_tiles = tiles_of({384, 320, 256, 192, 128, 64}, fine_widths(), 320 * 128);
  return fine ? fine_tiles : coarse_tiles;
}

double norm(double a, double b, double exponent) {
  const double larger = std::max(a, b);
  return larger * std::pow(1 + std::pow(std::min(a, b) / larger, exponent), 1 / exponent);
}

double row_share(int alignment) {
  if (alignment >= Alignment::whole_line) return 1;
  return alignment >= sector_bytes ? std::sqrt(ragged_row_share) : ragged_row_share;
}

// A small tile loads more for each operation.
double own_loads_cost(KernelTile tile) {
  const auto cost = [](double rows, double columns) { return 1 + own_loads_side * (1 / rows + 1 / columns); };
  return std::max(1.0, cost(tile.rows, tile.columns) / cost(typical_tile_side, typical_tile_side));
}

double operations_a_cycle(const Multiply& multiply) {
  return multiply.board.rates.dense.at(multiply.metric) *
         typical(multiply.board, multiply_id(multiply.metric)).value().usual;
}

double operand_feed(const Multiply& multiply, Alignment alignment, bool narrow) {
  if (narrow) return narrow_loads_a_cycle * std::min({alignment.input, alignment.output, 4});
  // Chips with faster tensor cores than Hopper's share each operand between more SMs.
  const auto& rates = multiply.board.rates.dense;
  const double sharing = rates.contains(Metric::tensor_fp16) ? std::max(1.0, rates.at(Metric::tensor_fp16) / 4096) : 1;
  return operand_bytes_a_cycle * sharing * row_share(alignment.input);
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
  return norm(compute_seconds, memory_seconds, memory_overlap);
}

double evenly_spread_seconds(const Multiply& multiply) {
  const double outputs = static_cast<double>(multiply.shape.m) * static_cast<double>(multiply.shape.n);
  const double cycles = multiply.shape.operations() / operations_a_cycle(multiply) +
                        outputs * element_bytes(multiply.metric).output * cycles_an_output_byte;
  return overlapped(static_cast<double>(multiply.batch) * cycles / multiply.board.sms / (multiply.clock_mhz * mega),
                    multiply.memory_seconds);
}

Tiling best_tiling(const Multiply& multiply, Alignment alignment) {
  const bool narrow = needs_narrow_loads(multiply.metric, alignment);
  const bool fine = has_fine_tiles(multiply.board, multiply.metric) && !narrow;
  const bool own_loads = narrow || !has_tile_loader(multiply.board, multiply.metric);
  const double rate = operations_a_cycle(multiply);
  const double feed = operand_feed(multiply, alignment, narrow);
  const auto [input, output] = element_bytes(multiply.metric);

  Tiling best{.seconds = HUGE_VAL};
  for (const KernelTile tile : library_tiles(fine)) {
    const double area = tile.rows * tile.columns;
    const double step_cycles = norm(2 * area / rate * (own_loads ? own_loads_cost(tile) : 1),
                                    (tile.rows + tile.columns) * input / feed, operand_overlap);
    const double output_cycles = area * output * cycles_an_output_byte / row_share(alignment.output);
    for (const int splits : {1, 2, 3, 4, 6, 8, 12, 16}) {
      const double tiles = tiling_of({tile.rows, tile.columns, splits}, multiply.shape, multiply.batch).tiles;
      const double cycles = std::ceil(tiles / multiply.board.sms) *
                            (step_cycles * static_cast<double>(multiply.shape.k) / splits + output_cycles);
      const double seconds =
          overlapped(cycles / (multiply.clock_mhz * mega), multiply.memory_seconds) + (splits > 1 ? split_seconds : 0);
      if (seconds < best.seconds) best = {tile.rows, tile.columns, splits, tiles, seconds};
      // Splitting is for SMs that would otherwise idle.
      if (tiles > 4 * multiply.board.sms) break;
    }
  }
  return best;
}

}  // namespace truepeak::core
