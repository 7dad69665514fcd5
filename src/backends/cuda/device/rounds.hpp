#pragma once

// The contract of the compute kernels. A round is a fixed calculation on the same operands, and a
// launch is a number of rounds that the blocks share out as they go, because the SMs of one chip run
// at slightly different clocks. Every thread adds every word of every round's result to a checksum.
// So the host needs a reference for one round only: all the others must have given the same bits.

#include <cstdint>

#include "backends/cuda/device/portable.hpp"

namespace truepeak::cuda {

constexpr int round_threads = 128;  // one warp for each scheduler of an SM; one warpgroup

struct RoundArgs {
  Address operands;
  Address results;       // u32[round_threads][words]: the last round of block 0
  Address checksums;     // u32[blocks][round_threads], summed over all launches
  Address rounds_done;   // u32[blocks], summed over all launches
  Address tickets;       // u32: zero between launches
  std::uint32_t rounds;  // at least one for each block
  std::uint32_t passes;  // how often a round repeats the kernel's inner loop
  std::uint32_t zero;    // always 0, which the compiler cannot know
};

}  // namespace truepeak::cuda
