#pragma once

#include <vector>

#include "core/board.hpp"

namespace truepeak::core {

// The contents of data/rates.tsv and data/boards.tsv.
const std::vector<RateClass>& rate_classes();
const std::vector<Board>& boards();

}  // namespace truepeak::core
