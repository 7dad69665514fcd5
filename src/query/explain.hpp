#pragma once

#include "query/question.hpp"

namespace truepeak::query {

// The ledger of the question's number or, if it has none, of everything in the files. Throws BadInput.
core::Explanation explain(const Question& question, std::vector<core::Pasted> files);

}  // namespace truepeak::query
