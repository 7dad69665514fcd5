#pragma once

// The positions of a 2:4 sparse matrix's values. A nibble holds two rising indices of two bits each, which pick two of
// four places along k. A place is a byte in the 8-bit formats and two bytes otherwise, so a TF32 value takes two.

#include <cstdint>
#include <span>
#include <vector>

#include "backends/cuda/bench/tensor_kernel.hpp"
#include "backends/cuda/device/numbers.hpp"

namespace truepeak::cuda {

// Sixteen nibbles, each drawn evenly from those that are valid for this format.
std::uint64_t random_positions(Element element, std::uint64_t seed, std::uint64_t index);

// The rows of A with their zeros put back, from the operands of a sparse tile.
std::vector<double> expanded_rows(TensorTile tile, Element element, std::span<const std::uint64_t> operands);

}  // namespace truepeak::cuda
