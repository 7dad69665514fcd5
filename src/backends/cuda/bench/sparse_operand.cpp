#include "backends/cuda/bench/sparse_operand.hpp"

#include <array>

namespace truepeak::cuda {
namespace {

// The first two keep the halves of a TF32 value together.
constexpr std::array<std::uint64_t, 6> valid_nibbles{0b0100, 0b1110, 0b1000, 0b1100, 0b1001, 0b1101};

// Which nibble of a step's words is number `nibble` of a row. Four threads share rows r and r + 8. In the 8-bit formats
// each of them has half of one row. Otherwise each of the first two has half of both, and the others are not read.
std::size_t place_of_nibble(Element element, std::size_t row, std::size_t nibble) {
  const std::size_t first_thread = row / 16 * 32 + row % 8 * 4;
  const std::size_t lower = row % 16 / 8;
  if (bits_of(element) == 8) return (first_thread + nibble / 8 * 2 + lower) * 8 + nibble % 8;
  return (first_thread + nibble / 4) * 8 + lower * 4 + nibble % 4;
}

}  // namespace

std::uint64_t random_positions(Element element, std::uint64_t seed, std::uint64_t index) {
  const std::size_t choices = element == Element::tf32 ? 2 : valid_nibbles.size();
  std::uint64_t word = 0;
  for (std::uint64_t shift = 0; shift < 64; shift += 4)
    word |= valid_nibbles.at(scramble(seed + index * 64 + shift) % choices) << shift;
  return word;
}

std::vector<double> expanded_rows(TensorTile tile, Element element, std::span<const std::uint64_t> operands) {
  const auto positions = operands.subspan(static_cast<std::size_t>(tile.positions_offset) / 8);
  const auto values_in_step = static_cast<std::size_t>(tensor_step_bytes * 8 / bits_of(element));
  const std::size_t values_in_row = values_in_step * static_cast<std::size_t>(tile.steps);
  const std::size_t places_a_value = element == Element::tf32 ? 2 : 1;
  std::vector<double> rows(2 * values_in_row * tensor_rows);
  for (std::size_t value = 0; value < values_in_row * tensor_rows; ++value) {
    const std::size_t step = value % values_in_row / values_in_step;
    const std::size_t kept_place = value % values_in_step * places_a_value;
    const std::size_t nibble =
        step * round_threads * 8 + place_of_nibble(element, value / values_in_row, kept_place / 2);
    const std::size_t index = positions[nibble / 16] >> (nibble % 16 * 4 + kept_place % 2 * 2) & 3U;
    rows.at((value * places_a_value / 2 * 4 + index) / places_a_value) = element_at(element, operands.data(), value);
  }
  return rows;
}

}  // namespace truepeak::cuda
