#pragma once

#include <cstdint>

#include "backends/cuda/device/portable.hpp"

namespace truepeak::cuda {

struct AddArgs {
  Address sum;  // u64
  std::uint64_t term;
};

}  // namespace truepeak::cuda
