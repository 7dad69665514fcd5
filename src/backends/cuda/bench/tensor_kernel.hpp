#pragma once

// A round of the tensor kernels is D = passes * sweeps * A Bᵀ, with A of 64 rows and B of `columns` rows. Each
// row holds `steps` slices of 32 bytes, one slice for each instruction. The operands are A, then B.
//
// In a sparse kernel, A holds only the values that are not zero, so a slice of B has 64 bytes. The positions of A's
// values follow B: a word for each thread and step, as the instruction takes them.
//
// Warp w owns rows 16w to 16w + 15 of D. In each group of eight columns, lane l holds columns
// 2 (l % 4) and the next of row l / 4, then the same two of the row eight further down.

#include "backends/cuda/device/rounds.hpp"

namespace truepeak::cuda {

constexpr int tensor_rows = 64;
constexpr int tensor_step_bytes = 32;

struct TensorTile {
  int columns;
  int steps;
  int sweeps;  // over the row, in one unrolled pass; a round of wgmma is a single pass
  bool sparse = false;

  int a_row_bytes = steps * tensor_step_bytes;
  int b_step_bytes = tensor_step_bytes * (sparse ? 2 : 1);
  int b_row_bytes = steps * b_step_bytes;
  int b_offset = tensor_rows * a_row_bytes;
  int positions_offset = b_offset + columns * b_row_bytes;
  int bytes = positions_offset + (sparse ? steps * round_threads * 4 : 0);
};

constexpr TensorTile wgmma_tile{256, 4, 16};
constexpr TensorTile mma_tile{32, 4, 8};
constexpr TensorTile sparse_wgmma_tile{256, 2, 32, true};
constexpr TensorTile sparse_mma_tile{32, 4, 8, true};

}  // namespace truepeak::cuda

#ifdef __CUDACC__
// Each file of kernels has a multiply_tiles() of its own.
#define KERNEL(name, Instruction)                                                    \
  extern "C" __global__ void __launch_bounds__(round_threads) name(RoundArgs args) { \
    multiply_tiles<Instruction>(args);                                               \
  }
#endif
