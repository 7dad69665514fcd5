#pragma once

#include "backends/cuda/device/rounds.hpp"

namespace truepeak::cuda {

// Calls round(result, zero) until the launch's rounds are used up. `zero` is 0, but depends on the
// round before, so a round that starts from it cannot be hoisted out of the loop.
template <int Words, typename Round>
__device__ __forceinline__ void run_rounds(const RoundArgs& args, Round round) {
  std::uint32_t result[Words];
  std::uint32_t checksum = 0;
  std::uint32_t done = 0;
  bool more = false;
  do {
    round(result, checksum & args.zero);
#pragma unroll
    for (int word = 0; word < Words; ++word) checksum += result[word];
    ++done;
    // Each round draws one ticket, so the last draw of the launch wraps the counter back to zero.
    more = threadIdx.x == 0 && atomicInc(pointer<unsigned>(args.tickets), args.rounds - 1) < args.rounds - gridDim.x;
  } while (__syncthreads_or(more) != 0);

  pointer<std::uint32_t>(args.checksums)[blockIdx.x * round_threads + threadIdx.x] += checksum;
  if (threadIdx.x == 0) pointer<std::uint32_t>(args.rounds_done)[blockIdx.x] += done;
  if (blockIdx.x != 0) return;
#pragma unroll
  for (int word = 0; word < Words; ++word) {
    pointer<std::uint32_t>(args.results)[threadIdx.x * Words + word] = result[word];
  }
}

}  // namespace truepeak::cuda
