#pragma once

#include <cstdint>
#include <random>

#include "backends/cuda/device/numbers.hpp"
#include "core/records/result.hpp"

namespace truepeak::cuda {

inline Fill fill_for(core::Data data) {
  return data == core::Data::zeros ? Fill::zeros : data == core::Data::ones ? Fill::ones : Fill::random;
}

// New inputs every time, so that what an earlier run left in memory can never pass a check.
inline std::uint64_t fresh_seed() { return scramble(std::random_device{}()); }

}  // namespace truepeak::cuda
