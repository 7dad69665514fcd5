#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/catalog/board.hpp"

namespace truepeak::core {

// The contents of data/rates.tsv and data/boards.tsv.
const std::vector<RateClass>& rate_classes();
const std::vector<Board>& boards();

std::vector<const Board*> boards_where(const std::function<bool(const Board&)>& matches);

// For a name that another table gives, so a wrong one is a std::logic_error.
const Board& catalog_board(std::string_view name);

// The board that this one is a variant of, or itself.
const Board& plain_model_of(const Board& board);
bool same_model(const Board& a, const Board& b);

// Leaves out each variant that has a plainer board of its segment beside it.
std::vector<const Board*> without_variants(std::vector<const Board*> found);

}  // namespace truepeak::core
