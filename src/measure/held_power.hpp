#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "core/evidence/window.hpp"

namespace truepeak::measure {

// The driver reads the power anew this often.
constexpr double update_seconds = 0.1;

// Of a load, in seconds from its start.
struct Part {
  double from = 0;
  double to = HUGE_VAL;
};

struct HeldPart {
  Part part;
  double miss = 0;          // the share by which its rate differs from the one at the held power
  bool is_certain = false;  // whether that rate rests on steady readings near that power
};

// The clock of a board at its power limit swings for seconds, so a short load may be too fast or too slow as a whole.
// But the readings show at what rate it draws the power that a long load holds. This gives the part of the load that
// comes closest to that rate, and nothing if the readings are too few, disagree, or never come near that power. It
// ignores the first `settle` seconds.
std::optional<HeldPart> part_at_held_power(std::span<const core::Sample> samples,
                                           std::span<const core::Reading> readings, double settle);

}  // namespace truepeak::measure
