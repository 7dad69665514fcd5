#include "core/models/multiply_kernels.hpp"

#include <algorithm>
#include <numeric>

#include "core/models/timing.hpp"

// The tiles are those in the kernels' names. The other constants were fitted to h200-shapes.csv and
// h100-shapes-fit.csv in tests/recordings; those of Hopper's TF32 and FP8 also to h200-shapes-fit.csv and
// h100-shapes.csv.

namespace truepeak::core {
namespace {

constexpr double ragged_row_share = 0.70;  // for rows that start inside a sector
constexpr int sector_bytes = 32;
constexpr double own_loads_side = 32;

// Hopper's FP8 and TF32 kernels load a cache line of each row at a time.
constexpr double step_bytes = Alignment::whole_line;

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

std::vector<int> fine_widths(int widest) {
  constexpr int step = 8;
  std::vector<int> widths;
  for (int width = widest; width > 0; width -= step) widths.push_back(width);
  return widths;
}

double partial_sum_seconds(const Board& board) { return 2 * sizeof(float) / l2_rate(board); }

// Fitted to BF16 on an H200. It stands for every board and format that was not measured.
KernelFamily usual_family(const Multiply& multiply, Alignment alignment) {
  static const auto coarse_tiles = tiles_of({256, 128, 64, 32}, {128, 64, 32, 16}, 256 * 128);
  static const auto fine_tiles = tiles_of({384, 320, 256, 192, 128, 64}, fine_widths(256), 320 * 128);
  static const std::vector splits{1, 2, 3, 4, 6, 8, 12, 16};
  constexpr double operand_bytes_a_cycle = 69;
  constexpr double cycles_an_output_byte = 0.053;
  constexpr double split_seconds = 3.2e-6;
  constexpr KernelTile typical_tile{128, 128};
  // Chips with faster tensor cores than Hopper's share each operand between more SMs.
  const auto& rates = multiply.board.rates.dense;
  const double sharing = rates.contains(Metric::tensor_fp16) ? std::max(1.0, rates.at(Metric::tensor_fp16) / 4096) : 1;
  const bool fine = has_fine_tiles(multiply.board, multiply.metric) && !needs_narrow_loads(multiply.metric, alignment);
  return {.tiles = fine ? fine_tiles : coarse_tiles,
          .operand_bytes_a_cycle = operand_bytes_a_cycle * sharing * row_share(alignment.input),
          .own_loads_side = has_tile_loader(multiply.board, multiply.metric) ? 0 : own_loads_side,
          .typical_tile = typical_tile,
          .cycles_an_output_byte = cycles_an_output_byte,
          .splits = splits,
          .splits_up_to_waves = 4,
          .split_seconds = split_seconds};
}

// Every generation falls back to the same kernels, written for Turing and Ampere. Their rates were fitted to the
// misaligned multiplies of training steps too.
KernelFamily narrow_family(const Multiply& multiply, Alignment alignment) {
  constexpr double loads_a_cycle = 3.2;           // of up to four bytes each
  constexpr double gain_of_rows_across_k = 1.08;  // which are longer in a tile, so that fewer sectors are cut
  constexpr double start_seconds = 1.1e-6;
  KernelFamily family = usual_family(multiply, alignment);
  family.start_seconds = start_seconds;
  family.operand_bytes_a_cycle = loads_a_cycle * std::min({alignment.input, alignment.output, 4}) *
                                 (multiply.layout == Layout::nt ? 1 : gain_of_rows_across_k);
  family.own_loads_side = own_loads_side;
  family.cycles_an_output_byte *= 2;  // the stores are narrow too
  return family;
}

// Each warp sums up one row, with no tile to set up.
KernelFamily vector_family(const Multiply& multiply) {
  static const auto tiles = tiles_of({8}, {1}, 8);
  KernelFamily family = usual_family(multiply, {});
  family.tiles = tiles;
  family.own_loads_side = 0;
  return family;
}

// A second set of accumulators keeps the sums exact, and leaves registers for only half of BF16's largest tile.
KernelFamily hopper_fp8_family(const Multiply& multiply, Alignment alignment) {
  static const auto tiles = tiles_of({128, 64}, fine_widths(160), 128 * 160);
  constexpr double start_seconds = 0.45e-6;
  constexpr double gain_over_streaming = 1.76;  // since neighbouring SMs share what they load
  constexpr double bytes_written_in_step = 139e3;
  constexpr double cycles_an_output_byte = 0.034;
  KernelFamily family = usual_family(multiply, {});
  family.tiles = tiles;
  family.start_seconds = start_seconds;
  family.operand_bytes_a_second = gain_over_streaming * l2_rate(multiply.board) * row_share(alignment.input);
  family.k_step = step_bytes;
  family.cycles_an_output_byte = cycles_an_output_byte;
  family.last_output_cost = 0;  // since the writes in step already stand for one wave
  family.bytes_written_in_step = bytes_written_in_step;
  return family;
}

// The tensor cores read TF32 only from rows along k, so the kernel must transpose any other operand on its way in.
KernelFamily hopper_tf32_family(const Multiply& multiply, Alignment alignment) {
  static const std::vector<KernelTile> tiles{{256, 128}, {128, 128}, {128, 64}, {64, 64}};
  constexpr double start_seconds = 0.62e-6;
  constexpr double memory_overlap = 4.4;
  constexpr double idle_share_regained = 0.29;
  constexpr double share_with_both_transposed = 0.39;
  constexpr double gain_over_streaming = 1.53;
  constexpr double l2_share_across_k = 0.77;
  constexpr double cycles_an_output_byte = 0.030;
  constexpr double last_output_cost = 2.9;  // since no further tile's arithmetic hides them
  KernelFamily family = usual_family(multiply, {});
  family.tiles = tiles;
  family.start_seconds = start_seconds;
  family.memory_overlap = memory_overlap;
  family.idle_share_regained = idle_share_regained;
  if (multiply.layout == Layout::tn) family.operand_bytes_a_cycle *= share_with_both_transposed;
  family.operand_bytes_a_second = gain_over_streaming * l2_rate(multiply.board) * row_share(alignment.input) *
                                  (multiply.layout == Layout::nt ? 1 : l2_share_across_k);
  family.k_step = step_bytes / sizeof(float);
  family.cycles_an_output_byte = cycles_an_output_byte;
  family.last_output_cost = last_output_cost;
  family.splits = {1, 2};  // more seldom pay, since the same kernel sums the parts up
  family.seconds_a_partial_sum = partial_sum_seconds(multiply.board);
  return family;
}

// Hopper also runs Ampere's TF32 kernels. Their instructions are slower, but read every layout alike, and a second
// kernel sums up any number of parts of k at once. So they win for small and thin results.
KernelFamily older_tf32_family(const Multiply& multiply, Alignment alignment) {
  constexpr double arithmetic_share = 0.43;
  constexpr double operand_bytes_a_cycle = 34.6;
  constexpr double split_seconds = 1.9e-6;
  KernelFamily family = hopper_tf32_family(multiply, alignment);
  family.start_seconds = 0;
  family.arithmetic_share = arithmetic_share;
  family.operand_bytes_a_cycle = operand_bytes_a_cycle;
  family.splits = usual_family(multiply, {}).splits;
  family.split_seconds = split_seconds;
  return family;
}

// For a short k and at most one wave of small tiles, the library takes the older kernels even where they are slower.
bool keeps_to_older_tf32(const Multiply& multiply) {
  constexpr std::uint64_t shortest_k_of_newer = 512;
  constexpr double small_tile_area = 128 * 64;
  return multiply.shape.k < shortest_k_of_newer && outputs_of(multiply) <= small_tile_area * multiply.board.sms;
}

// The arithmetic is so slow that neither loads nor partial sums weigh much, and the library splits k freely.
KernelFamily hopper_fp32_family(const Multiply& multiply) {
  static const auto tiles = tiles_of({256, 128, 64, 32}, {128, 64, 32}, 256 * 128);
  constexpr double start_seconds = 2.7e-6;
  constexpr double loads_side = 18.7;
  constexpr double cycles_an_output_byte = 0.02;
  constexpr std::size_t most_splits = 16;
  constexpr double splits_up_to_waves = 8;
  constexpr double split_seconds = 1.5e-6;
  KernelFamily family = usual_family(multiply, {});
  family.tiles = tiles;
  family.start_seconds = start_seconds;
  family.own_loads_side = loads_side;
  family.typical_tile = tiles.front();
  family.cycles_an_output_byte = cycles_an_output_byte;
  family.splits.resize(most_splits);
  std::iota(family.splits.begin(), family.splits.end(), 1);
  family.splits_up_to_waves = splits_up_to_waves;
  family.split_seconds = split_seconds;
  family.seconds_a_partial_sum = partial_sum_seconds(multiply.board);
  return family;
}

bool is_hopper(const Multiply& multiply) { return multiply.board.rates.capability == "9.0"; }

bool has_vector_result(const Multiply& multiply) { return std::min(multiply.shape.m, multiply.shape.n) == 1; }

}  // namespace

double outputs_of(const Multiply& multiply) {
  return static_cast<double>(multiply.batch) * static_cast<double>(multiply.shape.m) *
         static_cast<double>(multiply.shape.n);
}

double row_share(int alignment) {
  if (alignment >= Alignment::whole_line) return 1;
  return alignment >= sector_bytes ? std::sqrt(ragged_row_share) : ragged_row_share;
}

KernelFamily kernel_family(const Multiply& multiply, Alignment alignment) {
  const bool hopper = is_hopper(multiply);
  const bool fp32 = multiply.metric == Metric::fp32;
  const bool tf32 = multiply.metric == Metric::tensor_tf32;
  if (hopper && (fp32 || tf32) && has_vector_result(multiply)) return vector_family(multiply);
  if (needs_narrow_loads(multiply.metric, alignment)) return narrow_family(multiply, alignment);
  if (hopper && fp32) return hopper_fp32_family(multiply);
  if (hopper && tf32) return hopper_tf32_family(multiply, alignment);
  if (hopper && with_fp32_accumulation(multiply.metric) == Metric::tensor_fp8)
    return hopper_fp8_family(multiply, alignment);
  return usual_family(multiply, alignment);
}

std::vector<KernelFamily> eligible_families(const Multiply& multiply, Alignment alignment) {
  if (!is_hopper(multiply) || multiply.metric != Metric::tensor_tf32 || has_vector_result(multiply) ||
      needs_narrow_loads(multiply.metric, alignment))
    return {kernel_family(multiply, alignment)};
  if (keeps_to_older_tf32(multiply)) return {older_tf32_family(multiply, alignment)};
  return {hopper_tf32_family(multiply, alignment), older_tf32_family(multiply, alignment)};
}

}  // namespace truepeak::core
