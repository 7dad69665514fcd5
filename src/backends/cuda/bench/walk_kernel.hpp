#pragma once

// The plain memory kernels of the sweeps: any size, any block size, and no hint that keeps data out of L2. The grid is
// what the SMs hold at once, and each thread has one access in flight. So a block size shows what its resident threads
// can move, and not how fast blocks start.

#include "backends/cuda/bench/memory_kernel.hpp"
#include "core/catalog/granules.hpp"

namespace truepeak::cuda {

struct WalkTally {
  std::uint64_t passes;  // counted by the thread that reaches the last element
  std::uint64_t mismatches;
};

struct WalkArgs {
  Address from;
  Address to;
  Address tally;
  std::uint32_t elements;  // of core::access_bytes each
  std::uint32_t threads;   // in the grid
  Pattern pattern;
};

}  // namespace truepeak::cuda
