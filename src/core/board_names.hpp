#pragma once

#include <string_view>

#include "core/board.hpp"

namespace truepeak::core {

// An exact catalog name wins, then a driver's name, then the words of either in any spelling
// ("rtx4090"). Throws BadInput, with the choices, where that leaves several boards or none.
const Board& find_board(std::string_view name);

}  // namespace truepeak::core
