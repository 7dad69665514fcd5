#pragma once

// A rule is a pure function from evidence to one sized cause. Without evidence it claims nothing, and
// that part of the gap stays unexplained.

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/typical.hpp"
#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core::rules {

using Rule = std::optional<Finding> (*)(const Evidence&);

// Why the clock differs from the rated one. These are alternatives: the first that holds
// takes the whole difference.
std::optional<Finding> hardware_slowdown(const Evidence& e);
std::optional<Finding> thermal(const Evidence& e);
std::optional<Finding> power_cap(const Evidence& e);
std::optional<Finding> clock_setting(const Evidence& e);
std::optional<Finding> clock(const Evidence& e);

// What stands in for those where nobody gave the clock.
std::optional<Finding> assumed_clock(const Evidence& e);
std::optional<Finding> lowered_power_limit(const Evidence& e);
std::optional<Finding> limit_below_highest(const Evidence& e);  // of a state
std::optional<Finding> data_pattern(const Evidence& e);

std::optional<Finding> emulation(const Evidence& e);
std::optional<Finding> conversion(const Evidence& e);
std::optional<Finding> memory_bound(const Evidence& e);
std::optional<Finding> cache_resident(const Evidence& e);
std::optional<Finding> extra_traffic(const Evidence& e);
std::optional<Finding> memory_clock(const Evidence& e);
std::optional<Finding> ecc(const Evidence& e);
std::optional<Finding> link(const Evidence& e);
std::optional<Finding> shared_device(const Evidence& e);
std::optional<Finding> practical_ceiling(const Evidence& e);
std::optional<Finding> slow_board(const Evidence& e);
std::optional<Finding> kernel_transfer(const Evidence& e);
std::optional<Finding> pageable(const Evidence& e);
std::optional<Finding> quantization(const Evidence& e);
std::optional<Finding> slow_kernel(const Evidence& e);
std::optional<Finding> alignment(const Evidence& e);
std::optional<Finding> first_pick(const Evidence& e);
std::optional<Finding> serial_steps(const Evidence& e);
std::optional<Finding> launch_overhead(const Evidence& e);
std::optional<Finding> counted_once(const Evidence& e);
std::optional<Finding> hidden_brake(const Evidence& e);

// The first of the rules about the clock that holds.
std::optional<Finding> clock_cause(const Evidence& e);

// The same as steps: one for each spell of a log, and two where the cause accounts for only a part of the loss.
std::vector<Finding> clock_findings(const Evidence& e);

// The limit that a ledger starts from: the work's own or, for a format that the board lacks, its best 16-bit one.
Metric rated_metric(const Evidence& e);

// What healthy boards reach in large work of this kind.
std::optional<Typical> ceiling_of(const Evidence& e);

// What large pageable transfers reach where pinned ones reach `pinned_rate`.
Typical pageable_share(const Board& board, double pinned_rate);

// How to raise a power limit that the board allows to be higher, and the gain; nothing if it is at the top.
std::optional<std::string> higher_limit_advice(const Evidence& e);

bool at_power_limit(const Evidence& e);

// A model's step is left out below this size, which is well inside its error.
inline bool negligible(double kept) { return kept > 0.995 && kept < 1.005; }

// "up to 25% faster", for winning back a step that kept this share.
std::string gain_text(double kept);

// "25% faster, as measured", for this ratio of speeds.
std::string measured_gain_text(double gain);

}  // namespace truepeak::core::rules
