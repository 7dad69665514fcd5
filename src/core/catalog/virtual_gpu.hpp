#pragma once

#include <optional>
#include <string_view>

#include "core/catalog/board.hpp"

namespace truepeak::core {

// The board behind a vGPU profile, such as "GRID A100D-40C" or "A100-3-20C", with the profile's memory and, if MIG
// backs it, its slice. Nothing for any other name.
std::optional<Board> board_of_profile(std::string_view name);

}  // namespace truepeak::core
