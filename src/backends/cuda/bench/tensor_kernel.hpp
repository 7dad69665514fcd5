#pragma once

// A round of the tensor kernels is D = passes * sweeps * A Bᵀ, with A of 64 rows and B of `columns` rows. Each
// row holds `steps` slices of 32 bytes, one slice for each instruction. The operands are A, then B.
//
// Warp w owns rows 16w to 16w + 15 of D. In each group of eight columns, lane l holds columns
// 2 (l % 4) and the next of row l / 4, then the same two of the row eight further down.

namespace truepeak::cuda {

struct TensorTile {
  int columns;
  int steps;
  int sweeps;  // over the row, in one unrolled pass; a round of wgmma is a single pass
};

constexpr int tensor_rows = 64;
constexpr int tensor_step_bytes = 32;
constexpr TensorTile wgmma_tile{256, 4, 16};
constexpr TensorTile mma_tile{32, 4, 8};

}  // namespace truepeak::cuda
