#pragma once

#include <span>

#include "core/subjects/step/reading/sample.hpp"

namespace truepeak::core {

// Of the GPUs of one job, or of one alone. With other boards, each sample must have a board that can be modelled.
std::vector<ProfiledDevice> analyse_steps(std::span<const StepSample> samples, std::span<const Board> other_boards);

}  // namespace truepeak::core
