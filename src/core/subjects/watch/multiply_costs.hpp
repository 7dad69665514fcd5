#pragma once

#include <span>

#include "core/records/watched.hpp"

namespace truepeak::core {

// Times the multiplies by the model, and puts the greatest loss first. Together they get no more than the
// `kernel_seconds` that were seen, if any were. Those in a format that the board lacks get no time.
void price(std::vector<MultiplyCost>& costs, const Board& board, std::optional<double> clock_mhz,
           double kernel_seconds);

// "pad to 4097x4160x4160".
std::string alignment_remedy(const LoggedMultiply& multiply);

}  // namespace truepeak::core
