#pragma once

#include "core/catalog/board.hpp"
#include "core/records/inventory.hpp"

namespace truepeak::app {

// Opens each device and asks which benchmarks it can run. What is broken goes into the answer.
core::Inventory take_inventory();

// The first GPU's board. Throws BadInput on a machine without one.
core::Board local_board();

}  // namespace truepeak::app
