#pragma once

// The operations and the least traffic of well-known kernels.

#include "core/catalog/board.hpp"
#include "core/evidence/work.hpp"

namespace truepeak::core {

// What one block can have.
double shared_memory_kib(const Board& board);

// y = A x with A in CSR, with 32-bit indices where they suffice.
Work spmv_work(double rows, double nonzeros, Metric metric);

// Complex transforms, by the convention of 5 N log2 N operations. One that does not fit into this board's shared
// memory takes several passes over the data.
Work fft_work(double length, double batch, Metric metric, const Board& board);

}  // namespace truepeak::core
