#pragma once

#include <cstdint>

#include "backends/cuda/device/portable.hpp"

namespace truepeak::cuda {

// One SM's cycle counter and the GPU's time, read together.
struct Stamp {
  std::uint64_t cycles;
  std::uint64_t nanoseconds;
  std::uint64_t sm;
};

struct StampArgs {
  Address stamps;  // Stamp[blocks]
};

// How long a rest took, and for how much of it the GPU was away on another process's work.
struct Rest {
  std::uint64_t nanoseconds;
  std::uint64_t away_nanoseconds;
};

struct RestArgs {
  Address rest;
  std::uint64_t nanoseconds;
};

}  // namespace truepeak::cuda
