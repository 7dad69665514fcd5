#pragma once

#include "core/ledger/account.hpp"
#include "core/subjects/snapshot/gpu_state.hpp"

namespace truepeak::core {

// What limits a GPU now, as shares of its rated clock. `evidence` holds the state with the user's flags over it; its
// board has no clock where it is unknown.
Account state_account(const GpuState& state, Evidence evidence);

// The same as shares of what some code gave before, for work of which nothing else is known.
Account change_account(const GpuState& state, Evidence evidence);

inline constexpr const char* idle_is_no_evidence =
    "The GPU was idle, which lowers its clocks and its PCIe speed, so this snapshot is no evidence of how it performs.";

}  // namespace truepeak::core
