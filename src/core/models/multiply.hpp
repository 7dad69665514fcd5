#pragma once

// How a library lays a multiply out on the SMs. docs/models.md gives the constants' origin and the accuracy.

#include "core/catalog/board.hpp"
#include "core/evidence/timing.hpp"
#include "core/evidence/work.hpp"

namespace truepeak::core {

struct Multiply {
  const Board& board;
  Metric metric;
  double clock_mhz;
  Shape shape;
  double batch;
  double memory_seconds;  // to stream the matrices once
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

// As if the work spread evenly over the SMs in tiles of the best size.
double evenly_spread_seconds(const Multiply& multiply);

Tiling best_tiling(const Multiply& multiply, Alignment alignment);

}  // namespace truepeak::core
