#pragma once

// How a library lays a multiply out on the SMs. docs/figures.md gives the model's accuracy.

#include <span>
#include <vector>

#include "core/base/shape.hpp"
#include "core/catalog/board.hpp"
#include "core/evidence/experiments.hpp"
#include "core/evidence/timing.hpp"
#include "core/evidence/work.hpp"

namespace truepeak::core {

struct Multiply {
  const Board& board;
  Metric metric;
  double clock_mhz;
  Shape shape;
  std::uint64_t batch;
  double memory_seconds;  // to stream the matrices once
  Layout layout = Layout::nt;
};

// From Hopper on, a unit of its own loads the operands of tensor work on data-centre boards.
bool has_tile_loader(const Board& board, Metric metric);

// There the library has 16-bit tiles of nearly every size.
bool has_fine_tiles(const Board& board, Metric metric);

Alignment alignment_of(const Work& work, Metric metric);

// Whether rows that start there make the library fall back to narrow loads. Only tensor kernels depend on wide ones.
bool needs_narrow_loads(Metric metric, Alignment alignment);

// Two activities that overlap, but never perfectly.
double overlapped(double compute_seconds, double memory_seconds);

// The same multiply in the layout of a linear layer, which every tensor core can read as it is.
Multiply with_rows_along_k(Multiply multiply);

// As if the work spread evenly over the SMs in tiles of the best size. It holds what the layout costs. `places` is
// the room in the tiles and waves for each element of the result: what stays empty costs arithmetic, but no traffic.
double evenly_spread_seconds(const Multiply& multiply, double places = 1);

Tiling best_tiling(const Multiply& multiply, Alignment alignment);

// With this tile and no other, on rows that are aligned.
Tiling tiling_with(const Multiply& multiply, const KernelTile& tile);

// The shapes that the model expects most of, best first: few enough to time them all. Each fits into `bytes`, and is
// short enough to finish before power management reacts.
std::vector<Shape> promising_shapes(const Board& board, Metric metric, double bytes, std::size_t count);

// mamf-finder empties the cache by writing this much, on every GPU. The time that this takes is a rest for the tensor
// cores, so it is part of the method.
constexpr std::uint64_t cache_emptying_bytes = std::uint64_t{256} << 20U;

// The most promising shapes for single calls, each after that rest. They are short, which lets the clock stay high.
std::vector<Shape> promising_cold_shapes(const Board& board, Metric metric, double bytes, std::size_t count);

// Each shape with its k times each factor, and none twice. Those of one factor stay together.
std::vector<Shape> at_depths(std::span<const Shape> shapes, std::span<const double> factors);

}  // namespace truepeak::core
