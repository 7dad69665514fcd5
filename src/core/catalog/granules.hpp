#pragma once

// What the kernels of a sweep and the reading of its curve agree on. nvcc reads this file too.

#include <cstdint>

namespace truepeak::core {

constexpr std::uint64_t access_bytes = 16;  // of one thread
constexpr int warp_threads = 32;
constexpr int largest_block = 1024;

}  // namespace truepeak::core
