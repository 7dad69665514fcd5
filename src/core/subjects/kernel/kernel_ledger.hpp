#pragma once

#include "core/catalog/board.hpp"
#include "core/evidence/pasted.hpp"
#include "core/ledger/ledger.hpp"

namespace truepeak::core {

// From the peak of the SMs or of the memory, whichever the kernel comes closer to, down to the share that it reached.
// The board need not be known.
Ledger kernel_ledger(const KernelProfile& kernel, const Board& board);

}  // namespace truepeak::core
