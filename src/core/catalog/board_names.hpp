#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/errors.hpp"
#include "core/catalog/board.hpp"

namespace truepeak::core {

// An exact catalog name wins, then a driver's name, then the words of either in any spelling ("rtx4090"). A name means
// a laptop's GPU only if it fits no other board, and a variant only if it fits no plainer one.
std::vector<const Board*> boards_named(std::string_view name);

// The other variants of the named board that the name does not rule out.
std::vector<const Board*> variants_covered_by(std::string_view name, const Board& named);

// Only those that a driver gives this name, since a near miss in a tool's output is another board.
std::vector<const Board*> boards_with_driver_name(std::string_view name);

// The board behind a vGPU profile, such as "GRID A100D-40C" or "A100-3-20C", with the profile's memory and, if MIG
// backs it, its slice. Nothing for any other name.
std::optional<Board> board_of_profile(std::string_view name);

// The error for a name that fits no board, with suggestions.
BadInput unknown_board(std::string_view name);

// Throws BadInput unless the name fits just one, or is a vGPU profile's.
Board find_board(std::string_view name);

// The boards whose figures people take for this one's: those with its model number, or its chip's other models.
std::vector<const Board*> similarly_named(const Board& board);

}  // namespace truepeak::core
