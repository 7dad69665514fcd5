#include "core/base/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

namespace truepeak::core {
namespace {

// Every common tile divides a square of this side, so whole waves of squares are whole waves of tiles.
constexpr std::uint64_t square = 256;
constexpr std::uint64_t fewest_squares_a_side = 4;
constexpr std::uint64_t longest_k = 32768;
constexpr std::uint64_t shortest_k = 256;
constexpr std::uint64_t shortest_k_to_save_memory = 4096;
constexpr double full_enough = 0.99;

// The smallest near-square output whose waves are full enough, or else the fullest.
Shape fullest_output(std::uint64_t sms) {
  constexpr std::uint64_t most_waves = 5;
  const std::uint64_t most_squares = most_waves * sms + fewest_squares_a_side * fewest_squares_a_side;
  Shape best;
  double best_fill = 0;
  for (std::uint64_t squares = sms; squares <= most_squares && best_fill < full_enough; ++squares) {
    const std::uint64_t waves = (squares + sms - 1) / sms;
    const double fill = static_cast<double>(squares) / static_cast<double>(waves * sms);
    if (fill <= best_fill) continue;
    for (std::uint64_t columns = fewest_squares_a_side; columns * columns <= squares; ++columns) {
      if (squares % columns != 0 || squares / columns > 2 * columns) continue;
      best = {squares / columns * square, columns * square, longest_k};
      best_fill = fill;
    }
  }
  return best;
}

}  // namespace

std::string to_string(Shape shape) { return fmt::format("{}x{}x{}", shape.m, shape.n, shape.k); }

std::uint64_t footprint(Shape shape, int input_bits, int output_bits) {
  return ((shape.m + shape.n) * shape.k * static_cast<std::uint64_t>(input_bits) +
          shape.m * shape.n * static_cast<std::uint64_t>(output_bits)) /
         CHAR_BIT;
}

std::optional<Shape> whole_wave_shape(const ShapeLimits& limits) {
  Shape shape = fullest_output(static_cast<std::uint64_t>(std::max(limits.sms, 1)));
  const auto fits = [&] { return footprint(shape, limits.input_bits, limits.output_bits) <= limits.bytes; };
  while (shape.k > shortest_k && shape.operations() > limits.operations) shape.k /= 2;
  while (shape.k > shortest_k_to_save_memory && !fits()) shape.k /= 2;
  if (!fits()) return std::nullopt;
  return shape;
}

}  // namespace truepeak::core
