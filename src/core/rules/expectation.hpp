#pragma once

#include <vector>

#include "core/rules/rules.hpp"

namespace truepeak::core {

// The steps from the figure that someone expected to the board's dense peak for `metric`, by the likeliest reading of
// that figure. There are none if it is that peak, give or take its rounding.
std::vector<Finding> steps_to_peak(const Board& board, Metric metric, double expected);

}  // namespace truepeak::core
