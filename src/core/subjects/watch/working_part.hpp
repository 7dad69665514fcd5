#pragma once

// Which part of a timeline is the watched work.

#include <span>

#include "core/evidence/timeline.hpp"

namespace truepeak::core {

bool is_at_rest(const Interval& interval);

// Whether NVML lists anyone. In some containers, and under WSL, it never does.
bool lists_processes(const Interval& interval);

// From the GPU's first real work to its last, which leaves out a program's start-up and exit. Empty for an idle GPU,
// and for one on which NVML lists only processes that were there before the watched command.
std::span<const Interval> working_part(std::span<const Interval> timeline);

}  // namespace truepeak::core
