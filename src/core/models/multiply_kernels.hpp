#pragma once

// The families of kernels that a library multiplies with, and what each costs.

#include <cmath>
#include <vector>

#include "core/evidence/experiments.hpp"
#include "core/models/multiply.hpp"

namespace truepeak::core {

// The exponent of the norm that joins the times of arithmetic and memory: 1 would add them, and infinity take the
// larger.
constexpr double usual_memory_overlap = 2.8;

struct KernelFamily {
  std::vector<KernelTile> tiles;  // the largest first
  double start_seconds = 0;       // beyond the launch
  double arithmetic_share = 1;    // of the library's typical rate
  double memory_overlap = usual_memory_overlap;
  double idle_share_regained = 0;  // of a last wave that is not full, whose tiles have less to compete with

  double operand_bytes_a_cycle = 0;          // into one SM
  double operand_bytes_a_second = HUGE_VAL;  // from L2 into all SMs
  double k_step = 0;  // each tile runs whole steps of this many elements; 0 where that does not show

  // Warps that load their own operands spend as long on it as on the arithmetic in a tile of twice this side.
  double own_loads_side = 0;
  KernelTile typical_tile;  // whose own loads the library's typical share already holds

  double cycles_an_output_byte = 0;
  double last_output_cost = 1;       // of the last wave's results, where those of any other cost 1
  double bytes_written_in_step = 0;  // by each SM, before the SMs drift apart and their writes hide each other

  std::vector<int> splits;        // of k
  double splits_up_to_waves = 0;  // since splitting is for SMs that would otherwise idle
  double split_seconds = 0;
  double seconds_a_partial_sum = 0;  // to write it and read it again
};

// The family that is fastest for large work.
KernelFamily kernel_family(const Multiply& multiply, Alignment alignment);

// Those that the library chooses from for this shape.
std::vector<KernelFamily> eligible_families(const Multiply& multiply, Alignment alignment);

// The elements of all the results.
double outputs_of(const Multiply& multiply);

// The share of their rate that loads and stores keep for rows that start there.
double row_share(int alignment);

}  // namespace truepeak::core
