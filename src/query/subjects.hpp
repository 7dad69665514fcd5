#pragma once

// What `explain` answers for on one GPU: the number that was typed, or else whatever the files hold.

#include "query/question.hpp"

namespace truepeak::query {

using Results = std::vector<core::Reported>;
using Notes = std::vector<std::string>;

// At least one. Throws BadInput.
Results results_for(const Question& question, const core::Board& board, const core::GpuState& state, Notes& notes);

}  // namespace truepeak::query
