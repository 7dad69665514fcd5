#pragma once

#include <vector>

#include "core/base/shape.hpp"
#include "core/catalog/board.hpp"

namespace truepeak::core {

// The shapes that the model expects most of, best first: few enough to time them all. Each fits into `bytes`, and is
// short enough to finish before power management reacts.
std::vector<Shape> promising_shapes(const Board& board, Metric metric, double bytes, std::size_t count);

}  // namespace truepeak::core
