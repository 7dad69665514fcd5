#pragma once

// A rule is a pure function from evidence to one sized cause. Without evidence it claims nothing, and
// that part of the gap stays unexplained. The rules and their order are in the files of stages/.

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/typical.hpp"
#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core::rules {

using Rule = std::optional<Finding> (*)(const Evidence&);

// What all the rules find in a benchmark's evidence, in the order of its ledger's steps.
std::vector<Finding> findings_of(const Evidence& e);

// The rules that other subjects use too.
std::optional<Finding> clock_cause(const Evidence& e);          // why the clock differs from the rated one
std::optional<Finding> limit_below_highest(const Evidence& e);  // of a state that has no clock
std::optional<Finding> memory_clock(const Evidence& e);
std::optional<Finding> ecc(const Evidence& e);
std::optional<Finding> link(const Evidence& e);
std::optional<Finding> shared_device(const Evidence& e);

// The clock's cause as steps: one for each spell of a log, and two where it accounts for only a part of the loss.
std::vector<Finding> clock_findings(const Evidence& e);

// The steps from the figure that someone expected to the board's dense peak for `metric`, by the likeliest reading of
// that figure. There are none if it is that peak, give or take its rounding.
std::vector<Finding> steps_to_peak(const Board& board, Metric metric, double expected);

// In MHz: the clocks that healthy boards hold in this work, at this power limit and this draw, where `cause` is what
// sets the clock. Nothing where there is no such range: on a CPU, on a Jetson, and on battery.
std::optional<Edges> healthy_clocks(const Evidence& e, Cause cause);

// One of these findings is a clock below the healthy ones that has no reason.
bool has_unexcused_clock(const Evidence& e, std::span<const Finding> findings);

// The limit that a ledger starts from: the work's own or, for a format that the board lacks, its best 16-bit one.
Metric rated_metric(const Evidence& e);

// What healthy boards reach in large work of this kind.
std::optional<Typical> ceiling_of(const Evidence& e);

// By the state of the board apart from its clock, which slows a multiply's experiments as much as the multiply.
double kept_by_board(const Evidence& e);

// What large pageable transfers reach where pinned ones reach `pinned_rate`.
Typical pageable_share(const Board& board, double pinned_rate);

// How to raise a power limit that the board allows to be higher, and the gain; nothing if it is at the top.
std::optional<std::string> higher_limit_advice(const Evidence& e);

// How to restore the default power limit, in place of one that keeps this share of the speed.
std::string default_limit_advice(const Evidence& e, double kept);

bool at_power_limit(const Evidence& e);

// A step of the size that the catalog gives.
Finding typical_finding(Cause cause, const Typical& share, std::string evidence);

// Tells the user what to do to win back a loss that kept this share, and what that would gain.
void offer_remedy(Finding& finding, std::string_view remedy, double kept);

// Whether a model's step is too small to show.
bool negligible(double kept);

// "up to 25% faster", for winning back a step that kept this share.
std::string gain_text(double kept);

}  // namespace truepeak::core::rules
