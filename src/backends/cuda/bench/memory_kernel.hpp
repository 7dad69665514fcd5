#pragma once

#include <cstdint>

#include "backends/cuda/device/portable.hpp"

namespace truepeak::cuda {

// The memory kernels move 16 bytes at a time. Each block takes one contiguous piece and ends: that
// keeps the pieces in flight close together, which DRAM likes better than a grid-stride loop.
constexpr int memory_threads = 256;
constexpr int reads_per_thread = 4;
constexpr std::uint64_t block_bytes = std::uint64_t{memory_threads} * 16;
constexpr std::uint64_t read_block_bytes = block_bytes * reads_per_thread;

// The block that starts each granule counts it, since an atomic for every block would cost bandwidth.
constexpr std::uint64_t memory_granule = std::uint64_t{1} << 20U;

// A buffer's contents: pseudo-random words, of which `keep` stays, with the bits of `set` added.
struct Pattern {
  std::uint32_t seed;
  std::uint32_t keep;
  std::uint32_t set;
};

struct ReadTally {
  std::uint64_t granules;
  std::uint64_t mismatches;  // threads that read something else than the pattern
};

struct WriteArgs {
  Address to;
  Pattern pattern;
};

struct ReadArgs {
  Address from;
  Address tally;
  Pattern pattern;
};

struct CopyArgs {
  Address from;
  Address to;
  Address tally;
};

}  // namespace truepeak::cuda
