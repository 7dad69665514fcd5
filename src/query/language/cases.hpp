#pragma once

// The rates of decode and prefill that a question holds, each with what its source leaves in doubt.

#include "query/question.hpp"

namespace truepeak::query {

struct Case {
  LanguageFlags flags;
  std::optional<double> rate;
  std::string test;
  std::vector<core::Doubt> doubts;
  std::vector<core::Concern> concerns;
};

// Those in the files, of the phase that the flags ask about.
std::vector<Case> cases_in(const core::GpuState& state, const LanguageFlags& typed, Notes& notes);

// The one that the flags alone describe, still without its rate. Throws BadInput.
Case typed_case(const Question& question, const core::Board& board, const core::GpuState& state);

}  // namespace truepeak::query
