#pragma once

#include "core/evidence/evidence.hpp"

namespace truepeak::core {

UsualClock usual_clock(const Evidence& e);

// The clock of tensor multiplies in a program that also does other work. `tensor_share` is the share of its time that
// they would take at their peak.
double mixed_work_clock_mhz(const Board& board, double tensor_share);

// A clock that someone gave is far above what boards hold in such work, as one read at idle or the maximum is.
bool clock_is_doubtful(const Evidence& e);

// The limit at which boards hold their usual clock: the default or, on a laptop, that of its highest mode.
std::optional<double> full_power_limit_w(const Evidence& e);

// The enforced power limit over that one, at most 1.
double power_limit_kept(const Evidence& e);

// The limit is well below the default.
bool has_a_lowered_limit(const Evidence& e);

// And the board says that it is capped.
bool held_by_a_lowered_limit(const Evidence& e);

// The share of its clock that a board at its power limit keeps when the limit is cut to this share.
double clock_share_at(const Board& board, double power_share);

// The same in work that keeps the memory busy, whose power does not fall with the SMs' clock.
double clock_share_beside_memory(const Board& board, double power_share);

}  // namespace truepeak::core
