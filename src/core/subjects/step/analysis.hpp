#pragma once

#include <span>

#include "core/subjects/step/reading/sample.hpp"

namespace truepeak::core {

// `ranks` is the number of the job's GPUs whose traces were given.
ProfiledDevice analyse_step(const StepSample& sample, std::span<const Board> other_boards, std::size_t ranks);

}  // namespace truepeak::core
