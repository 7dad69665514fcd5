#pragma once

// The thresholds that every verdict shares. A rule's own stand at the top of its file.

#include <cstddef>

namespace truepeak::core::policy {

// By definition, a loss that the user can win back makes a result `limited` above this share.
constexpr double limited_above = 0.10;
// Healthy boards of one model differ by this much under their power cap, so a smaller gain is not worth advice.
constexpr double advise_above = 0.03;
// Alone on an H100 or H200, a probe gets over 99% of the time.
constexpr double shared_below = 0.98;
// A board that works for less of the time may lower its clock by design.
constexpr double fully_busy_from = 0.9;
// Memory has a clock of its own, and SMs keep it busy until they lose about a third of theirs.
constexpr double clock_starves_memory_below = 0.7;
// Two stamps place the ends of a timed run to well within this.
constexpr double timing_error = 0.01;
// A model's step is left out below this size, which is well inside its error.
constexpr double smallest_step = 0.005;
// Shared work may keep as little as this share of what a probe shows: the probe sees the other work before or after
// ours, and switching costs more for a kernel that fills the SMs.
constexpr double most_beyond_the_probe = 0.7;
// More guesses than this are not read.
constexpr std::size_t most_candidates = 3;

// A library's poor kernel excuses a call of up to this many times what its ledger explains. This is a choice, and was
// not measured.
constexpr double poorest_library_kernel = 2.5;

}  // namespace truepeak::core::policy
