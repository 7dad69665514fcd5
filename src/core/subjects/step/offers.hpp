#pragma once

#include "core/subjects/step/forecast.hpp"

namespace truepeak::core {

// Gives each rank of a job its fixes and its steps on other boards. The ranks run the same code and wait for each
// other, so a change gains only what it gains the rank that is slowest afterwards.
void offer_fixes(std::span<const Forecaster> ranks, std::span<const Board> other_boards,
                 std::span<ProfiledDevice> devices);

}  // namespace truepeak::core
